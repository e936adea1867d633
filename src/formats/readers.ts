import { csvReader } from './csv/reader.ts';
import { excelReader } from './excel/reader.ts';
import { jsonReader } from './json/reader.ts';
import { nem12Reader } from './nem12/reader.ts';
import { parquetReader } from './parquet/reader.ts';
import type { Reader } from './reader.ts';

/** The first that recognizes a file reads it. Delimited text has no signature, so it comes last. */
export const READERS: Reader[] = [
  // One line a format.
  excelReader,
  jsonReader,
  parquetReader,
  nem12Reader,
  csvReader,
];
