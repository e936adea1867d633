import { counted } from '../../domain/wording.ts';
import { RowsmithError } from '../../domain/errors.ts';
import { uniqueNames } from '../../domain/names.ts';
import { list, sql } from '../../domain/sql.ts';
import { cell, type Column } from '../../domain/table.ts';
import type { DuckDbSession } from '../../runtime/duckdb-session.ts';
import type { InputFile } from '../input-file.ts';
import type { Consume, Reader, ReaderOptions } from '../reader.ts';
import { isPlainText } from '../unsupported.ts';
import { assertUtf8 } from './encoding.ts';
import { inspectRows, type Findings } from './inspect.ts';
import { findLayout, type Layout } from './layout.ts';
import { isScanError, scan, sourceOf } from './scan.ts';
import { mayHideOddities } from './survey.ts';
import { assertNoTotalsRow } from './totals-row.ts';

/** The width without the columns at the end that have no name. Without a header, every column counts. */
const namedWidth = ({ header, width }: Layout) =>
  header ? header.names.findLastIndex((name) => name !== '') + 1 : width;

function describe(layout: Layout, findings: Findings | undefined): { columns: Column[]; notes: string[] } {
  const width = Math.max(namedWidth(layout), findings?.filledWidth ?? layout.width, 1);
  const given = Array.from({ length: width }, (_, index) => layout.header?.names[index] || `column_${index + 1}`);
  const notes = [...layout.notes];
  if (findings?.blankRows) notes.push(`Skipped ${counted(findings.blankRows, 'blank row')}.`);
  if (width < layout.width) notes.push(`Skipped ${counted(layout.width - width, 'unnamed empty column')} at the end.`);
  return { columns: uniqueNames(given).map((name) => ({ name, type: 'STRING' })), notes };
}

async function read<T>(session: DuckDbSession, file: InputFile, options: ReaderOptions, consume: Consume<T>) {
  const { limits } = options;
  const layout = await findLayout(file, options);
  const needsInspection = namedWidth(layout) < layout.width || (await mayHideOddities(file, layout));
  const findings = needsInspection ? await inspectRows(file, layout, limits) : undefined;
  const source = await sourceOf(file, layout, findings);
  const { columns, notes } = describe(layout, findings);
  const skipsBlankRows = layout.width > 1 && Boolean(findings?.blankRows);

  async function attempt(parallel: boolean): Promise<T> {
    const fields = scan(source, layout, { limits, skipsBlankRows, parallel });
    await assertNoTotalsRow(session, file, layout, { relation: fields, end: findings?.end ?? file.size });
    const relation =
      columns.length < layout.width
        ? sql`(SELECT ${list(columns.map((_, index) => cell(index)))} FROM ${fields})`
        : fields;
    return consume(
      { columns, relation, hasFaults: false, numbered: false },
      { format: 'csv', delimiter: layout.delimiter, headerRow: layout.header?.row.line ?? 0, sheet: null, notes },
    );
  }

  try {
    return await attempt(true);
  } catch (error) {
    if (!isScanError(error)) throw error;
  }
  // DuckDB's own message counts rows for lines, or has no place at all.
  await assertUtf8(file);
  if (!findings) await inspectRows(file, layout, limits);
  // The file is regular. A thread that starts inside a long quoted value can mistake its lines for rows.
  return attempt(false).catch((cause: unknown) => {
    if (!isScanError(cause)) throw cause;
    throw new RowsmithError('MALFORMED_FILE', {
      problem: `The rows of ${file.name} cannot be told apart.`,
      fix: 'Check that it does not change while it is read, and save it again as CSV.',
      cause,
    });
  });
}

export const csvReader: Reader = { recognizes: isPlainText, read };
