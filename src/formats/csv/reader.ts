import { RowsmithError } from '../../domain/errors.ts';
import type { Limits } from '../../domain/limits.ts';
import { uniqueNames } from '../../domain/names.ts';
import { list, sql, type Sql } from '../../domain/sql.ts';
import { cell, type Column } from '../../domain/table.ts';
import { counted } from '../../domain/wording.ts';
import type { DuckDbSession } from '../../runtime/duckdb-session.ts';
import type { InputFile } from '../input-file.ts';
import type { Consume, Reader, ReaderOptions } from '../reader.ts';
import { isPlainText } from '../unsupported.ts';
import { findLayout, namedWidth, type Layout } from './layout.ts';
import { prepareSource, type Source } from './source.ts';
import { assertNoTotalsRow } from './totals-row.ts';

/** DuckDB counts line ends into a row's size. */
const LINE_END_ROOM = 4;

/** A strict read with everything pinned. Threads guess where their rows start, so only plain rows get several. */
function scan({ path, hasHeader, isPlain }: Source, { delimiter, width }: Layout, limits: Limits): Sql {
  const fields = Array.from({ length: width }, (_, index) => sql`${cell(index)}: 'VARCHAR'`);
  const lineSize = limits.maxRowBytes + LINE_END_ROOM;
  return sql`read_csv(${path}, auto_detect = false, strict_mode = true, header = ${hasHeader}, delim = ${delimiter},
    quote = '"', escape = '"', comment = '', compression = 'none', hive_partitioning = false, parallel = ${isPlain},
    max_line_size = ${lineSize}, buffer_size = ${2 * lineSize}, columns = {${list(fields)}})`;
}

/** Explains an error of the scan, whose own message holds temporary paths. Any other comes back as it is. */
function explainScanError(cause: unknown, name: string): unknown {
  if (!(cause instanceof Error && /^[\w ]+ Error: .*\bCSV (Error|Parser|Reader)\b/.test(cause.message))) return cause;
  return new RowsmithError('MALFORMED_FILE', {
    problem: `The rows of ${name} were in order when they were checked, but not when they were read.`,
    fix: 'Make sure that nothing writes to it meanwhile.',
    cause,
  });
}

function describe(layout: Layout, { blankRows, filledWidth }: Source): { columns: Column[]; notes: string[] } {
  const width = Math.max(namedWidth(layout), filledWidth, 1);
  const given = Array.from({ length: width }, (_, index) => layout.header?.names[index] || `column_${index + 1}`);
  const notes = [...layout.notes];
  if (blankRows > 0) notes.push(`Skipped ${counted(blankRows, 'blank row')}.`);
  if (width < layout.width) notes.push(`Skipped ${counted(layout.width - width, 'unnamed empty column')} at the end.`);
  return { columns: uniqueNames(given).map((name) => ({ name, type: 'STRING' })), notes };
}

async function read<T>(session: DuckDbSession, file: InputFile, options: ReaderOptions, consume: Consume<T>) {
  const layout = await findLayout(file, options);
  const source = await prepareSource(file, layout, options.limits);
  const { columns, notes } = describe(layout, source);
  const fields = scan(source, layout, options.limits);
  const kept = columns.map((_, index) => cell(index));
  const relation = kept.length < layout.width ? sql`(SELECT ${list(kept)} FROM ${fields})` : fields;
  try {
    await assertNoTotalsRow(session, file, layout, { relation, end: source.end });
    return await consume(
      { columns, relation, hasFaults: false, numbered: false },
      { format: 'csv', delimiter: layout.delimiter, headerRow: layout.header?.row.line ?? 0, sheet: null, notes },
    );
  } catch (error) {
    throw explainScanError(error, file.name);
  }
}

export const csvReader: Reader = { formats: ['csv'], isText: true, recognizes: isPlainText, read };
