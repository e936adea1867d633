import { csvWriter, tsvWriter } from './csv/writer.ts';
import { jsonLinesWriter, jsonWriter } from './json/writer.ts';
import type { WholeFileWriter, Writer } from './writer.ts';

export const TEXT_FORMATS = {
  csv: csvWriter,
  tsv: tsvWriter,
  json: jsonWriter,
  jsonl: jsonLinesWriter,
} satisfies Record<string, Writer>;

export const WHOLE_FILE_FORMATS = {
  xlsx: {
    extension: '.xlsx',
    mediaType: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
    showsFaults: true,
    load: () => import('./excel/write/writer.ts'),
  },
  parquet: {
    extension: '.parquet',
    mediaType: 'application/vnd.apache.parquet',
    showsFaults: false,
    load: () => import('./parquet/writer.ts'),
  },
} satisfies Record<string, WholeFileWriter>;

export const ROW_FORMATS = { ...TEXT_FORMATS, ...WHOLE_FILE_FORMATS };

export type TextFormat = keyof typeof TEXT_FORMATS;
export type WholeFileFormat = keyof typeof WHOLE_FILE_FORMATS;
export type RowFormat = TextFormat | WholeFileFormat;

export const isTextFormat = (format: RowFormat): format is TextFormat => format in TEXT_FORMATS;
