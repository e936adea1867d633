import { csvReader } from './csv/reader.ts';
import { excelReader } from './excel/reader.ts';
import type { Reader } from './reader.ts';

/** The first that recognizes a file reads it. Delimited text has no signature, so it comes last. */
export const READERS: Reader[] = [
  // One line a format.
  excelReader,
  csvReader,
];
