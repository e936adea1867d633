import type { Report } from '../../domain/report.ts';

interface ReportWriter {
  extension: string;
  mediaType: string;
  /** `subject` names what the report is about: a file or a dataset. */
  text(report: Report, subject: string): Promise<string> | string;
}

export const REPORT_FORMATS = {
  json: {
    extension: '.json',
    mediaType: 'application/json',
    text: (report) => `${JSON.stringify(report, null, 2)}\n`,
  },
  html: {
    extension: '.html',
    mediaType: 'text/html; charset=utf-8',
    text: async (report, subject) => (await import('./page.ts')).reportPage(report, subject),
  },
  junit: {
    extension: '.xml',
    mediaType: 'application/xml',
    text: async (report, subject) => (await import('./junit.ts')).junitXml(report, subject),
  },
} satisfies Record<string, ReportWriter>;

export type ReportFormat = keyof typeof REPORT_FORMATS;

export const reportText = async (report: Report, format: ReportFormat, subject: string): Promise<string> =>
  REPORT_FORMATS[format].text(report, subject);
