import type { Limits } from '../../domain/limits.ts';
import { list, sql, type Sql } from '../../domain/sql.ts';
import { cell } from '../../domain/table.ts';
import type { InputFile } from '../input-file.ts';
import type { Findings } from './inspect.ts';
import type { Layout } from './layout.ts';

const DEFAULT_BUFFER_BYTES = 32_000_000;

/** A file whose first line, unless `hasHeader` is false, DuckDB is sure to skip, and whose other lines are data. */
interface Source {
  path: string;
  hasHeader: boolean;
}

/**
 * DuckDB takes the kind of line end from the first one, even inside quotes, and misses a quote after a byte-order mark;
 * either loses rows without an error. So the rows are copied under a plain first line, unless they have one already.
 */
export async function sourceOf(file: InputFile, layout: Layout, findings: Findings | undefined): Promise<Source> {
  const { header, body, lineEnd, width } = layout;
  const { start, end } = findings ?? { start: body.start, end: file.size };
  const opening = (await file.bytes(0, 4096)).toString('latin1');
  const startsPlainly = header
    ? body.line <= 2 && !/^\xEF\xBB\xBF ?"/.test(opening)
    : body.start === 0 && /^[^"\r\n]+[\r\n]/.test(opening);
  // DuckDB reads each blank line of a single column as a null, also around the values.
  const needsTrimming = width === 1 && (start > body.start || end < file.size);
  if (startsPlainly && !needsTrimming) return { path: file.path, hasHeader: header !== undefined };
  return { path: await file.copy(`header${lineEnd}`, start, end), hasHeader: true };
}

interface ScanOptions {
  limits: Limits;
  skipsBlankRows: boolean;
  parallel: boolean;
}

/** A strict read with nothing left for DuckDB to guess. It fails on every irregular row that a survey cannot find. */
export function scan({ path, hasHeader }: Source, { delimiter, width }: Layout, options: ScanOptions): Sql {
  const cells = Array.from({ length: width }, (_, index) => cell(index));
  const lineSize = options.limits.maxRowBytes + '\r\n'.length;
  // DuckDB drops surplus fields that equal `nullstr`, which hides a row that an unquoted separator has shifted.
  // No bare field can equal a line break, so here empty fields arrive as '', and surplus ones fail.
  // A single column must do without, as its blank lines would then be skipped; the survey covers it.
  const nullText = width > 1 ? '\n' : '';
  const rows = sql`(SELECT ${list(cells.map((value) => sql`nullif(${value}, '') AS ${value}`))} FROM read_csv(${path},
    auto_detect = false, strict_mode = true, header = ${hasHeader}, delim = ${delimiter}, quote = '"', escape = '"',
    comment = '', nullstr = ${nullText}, allow_quoted_nulls = false, compression = 'none', hive_partitioning = false,
    max_line_size = ${lineSize}, buffer_size = ${Math.max(DEFAULT_BUFFER_BYTES, lineSize + 1)},
    parallel = ${options.parallel}, columns = {${list(cells.map((value) => sql`${value}: 'VARCHAR'`))}}))`;
  return options.skipsBlankRows ? sql`(FROM ${rows} WHERE coalesce(${list(cells)}) IS NOT NULL)` : rows;
}

export const isScanError = (error: unknown): boolean =>
  error instanceof Error && /^[\w ]+ Error: .*\bCSV (Error|Parser|Reader)\b/.test(error.message);
