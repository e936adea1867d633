import { isWithheld } from '../domain/plan/plan-columns.ts';
import type { Plan } from '../domain/plan/plan.ts';
import { resultLayout } from '../domain/plan/result-layout.ts';
import { buildReport, type Provenance } from '../domain/build-report.ts';
import type { ColumnProfile, Report } from '../domain/report.ts';
import { anyOf, sql, type Sql } from '../domain/sql.ts';
import type { DuckDbSession, OnProgress } from '../runtime/duckdb-session.ts';
import { findCrossFailures } from './cross-row.ts';
import { countDuplicateRows } from './duplicate-rows.ts';
import { profileColumns } from './profile.ts';
import { withFlags, type JudgedRows } from './result-rows.ts';
import { aggregate, countFlags, firstSamples } from './tally.ts';

const EVERY_ROW = sql`true`;

/** The applied rows that rules and checks looked at. */
export const readableRows = ({ unreadable }: Plan, applied: Sql): Sql =>
  unreadable ? sql`(FROM ${applied} WHERE NOT ${unreadable})` : applied;

/** Runs all that needs every row: the profile, the cross-row and whole-table checks, the score and the gate. */
export async function judge(
  session: DuckDbSession,
  plan: Plan,
  applied: Sql,
  provenance: Provenance,
  onProgress?: OnProgress,
): Promise<{ report: Report; rows: JudgedRows }> {
  const readable = readableRows(plan, applied);
  const profiles = await profileColumns(session, readable, plan.outputs, (done) => onProgress?.(done * 0.9));
  const duplicateRows = await countDuplicateRows(
    session,
    readable,
    plan.outputs.map(({ value }) => value),
    profiles,
  );

  const profileOf = new Map(plan.outputs.map((column, index) => [column, profiles[index] as ColumnProfile]));
  const crossChecks = plan.judgements
    .filter((judgement) => judgement.scope === 'CROSS_ROW')
    .filter((judgement) => !judgement.cannotFail(judgement.targets.flatMap((target) => profileOf.get(target) ?? [])));
  const crossFailures = await findCrossFailures(session, readable, crossChecks);
  const flagged = withFlags({ applied, crossFailures });

  const canFail = plan.judgements
    .filter((judgement) => judgement.scope !== 'TABLE')
    .filter((judgement) => judgement.scope === 'ROW' || (crossFailures && crossChecks.includes(judgement)));
  const isRejected = anyOf(canFail.filter(({ rejects }) => rejects).map(({ flag }) => flag));
  const stepFlags = plan.steps.flatMap(({ changed, failed }) => [changed, failed]).filter((flag) => flag !== undefined);
  const count = await countFlags(session, flagged, [
    EVERY_ROW,
    isRejected,
    ...stepFlags,
    ...canFail.map(({ flag }) => flag),
  ]);

  const failed = canFail.filter(({ flag }) => count(flag) > 0);
  const shown = failed.map(({ flag, sample, targets }) => ({
    flag,
    count: count(flag),
    sample: targets.some(isWithheld) ? sql`NULL::VARCHAR` : sample,
  }));
  const samples = await firstSamples(session, flagged, shown);
  const tableChecks = plan.judgements.filter((judgement) => judgement.scope === 'TABLE');
  const measures = await aggregate<string | null>(
    session,
    readable,
    tableChecks.map(({ measure }) => sql`(${measure})::VARCHAR`),
  );

  onProgress?.(1);
  const findings = {
    rowCount: count(EVERY_ROW),
    rejectedRows: count(isRejected),
    duplicateRows,
    profiles,
    count,
    samples: new Map(failed.map((judgement, index) => [judgement, samples[index] ?? []])),
    measures: new Map(tableChecks.map((judgement, index) => [judgement, measures[index] ?? null])),
  };
  return {
    report: buildReport(plan, findings, provenance),
    rows: { layout: resultLayout(plan, failed), applied, crossFailures },
  };
}
