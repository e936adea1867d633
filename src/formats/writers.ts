import { csvWriter, tsvWriter } from './csv/writer.ts';
import { jsonLinesWriter, jsonWriter } from './json/writer.ts';
import type { Writer } from './writer.ts';

export const ROW_FORMATS = {
  csv: csvWriter,
  tsv: tsvWriter,
  json: jsonWriter,
  jsonl: jsonLinesWriter,
} satisfies Record<string, Writer>;

export type RowFormat = keyof typeof ROW_FORMATS;
