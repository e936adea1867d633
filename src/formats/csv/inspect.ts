import type { RowsmithError } from '../../domain/errors.ts';
import type { Limits } from '../../domain/limits.ts';
import type { InputFile } from '../input-file.ts';
import type { Layout } from './layout.ts';
import { assertReadable, mixedLineEnds, textAfterQuote, wrongWidth } from './refusals.ts';
import { RowScanner, type Place, type Row } from './row-scanner.ts';

/** What a pass over all the data rows found. */
export interface Findings {
  blankRows: number;
  /** The width without the columns at the end that are empty in every row. */
  filledWidth: number;
  /** The bytes that hold the data rows, without any blank rows before and after them. */
  start: number;
  end: number;
}

/** Visits each row from `from` on, and refuses one past which the file cannot be read. */
export async function forEachRow(
  file: InputFile,
  delimiter: string,
  from: Place,
  limits: Limits,
  visit: (row: Row) => void,
): Promise<void> {
  const scanner = new RowScanner(delimiter, from, (row) => {
    assertReadable(row, file.name, limits);
    visit(row);
  });
  for await (const chunk of file.chunks(from.start)) {
    scanner.push(chunk);
    // A row that is too large need not be read to its end, unless the cause may be a quote that never closes.
    const open = scanner.unquotedRow;
    if (open?.lineEnd === '') assertReadable({ ...open, end: scanner.offset }, file.name, limits);
  }
  scanner.end();
}

function irregularity(row: Row, { lineEnd, width, header }: Layout, name: string): RowsmithError | undefined {
  if (row.badQuote) return textAfterQuote(row.badQuote.openedOn, name);
  if (row.lineEnd !== lineEnd && row.lineEnd !== '') return mixedLineEnds(row, lineEnd, name);
  if (row.width !== width && row.end > row.start) return wrongWidth(row, width, name);
  if (header && row.filledWidth > header.names.length) return wrongWidth(row, header.names.length, name);
  return undefined;
}

/** Looks at every data row, and refuses the first irregular one. A quote that never closes goes before it. */
export async function inspectRows(file: InputFile, layout: Layout, limits: Limits): Promise<Findings> {
  const found: Findings = { blankRows: 0, filledWidth: 0, start: layout.body.start, end: layout.body.start };
  const isOneColumn = layout.width === 1;
  let refusal: RowsmithError | undefined;
  let blanksSinceData = 0;
  await forEachRow(file, layout.delimiter, layout.body, limits, (row) => {
    refusal ??= irregularity(row, layout, file.name);
    if (isOneColumn ? row.end === row.start : row.filledWidth === 0) {
      blanksSinceData++;
      return;
    }
    const isFirst = found.start === found.end;
    // Between the values of a single column, a blank line is a null.
    if (isFirst || !isOneColumn) found.blankRows += blanksSinceData;
    blanksSinceData = 0;
    if (isFirst) found.start = row.start;
    found.end = row.end + row.lineEnd.length;
    found.filledWidth = Math.max(found.filledWidth, row.filledWidth);
  });
  if (refusal) throw refusal;
  return { ...found, blankRows: found.blankRows + blanksSinceData };
}
