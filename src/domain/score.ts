import type { ReportStatus, Result, Severity } from './report.ts';

const PENALTY: Record<Severity, number> = { ERROR: 20, WARNING: 5, INFO: 0 };

export function scoreOf(results: Pick<Result, 'passed' | 'severity'>[]): { score: number; status: ReportStatus } {
  const failed = results.filter(({ passed }) => !passed).map(({ severity }) => severity);
  return {
    score: Math.max(
      0,
      failed.reduce((score, severity) => score - PENALTY[severity], 100),
    ),
    status: failed.includes('ERROR') ? 'FAIL' : failed.includes('WARNING') ? 'WARN' : 'PASS',
  };
}

export const ratePct = (part: number, whole: number): number => (whole === 0 ? 0 : (100 * part) / whole);
