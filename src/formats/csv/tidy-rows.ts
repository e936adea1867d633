import type { RowsmithError } from '../../domain/errors.ts';
import type { Limits } from '../../domain/limits.ts';
import type { InputFile } from '../input-file.ts';
import type { Layout } from './layout.ts';
import { textAfterQuote, wrongWidth } from './refusals.ts';
import type { Row } from './row-scanner.ts';
import { rowBatches } from './rows.ts';

const LF = 10;

/** What tidying found. */
export interface Findings {
  blankRows: number;
  /** The width without the columns at the end that are empty in every row. */
  filledWidth: number;
  /** Where the last row that is not blank ends, or 0. */
  end: number;
}

function irregularity(row: Row, { width, header }: Layout, name: string): RowsmithError | undefined {
  if (row.badQuote) return textAfterQuote(row.badQuote.openedOn, name);
  if (row.width !== width) return wrongWidth(row, width, name);
  if (header && row.filledWidth > header.names.length) return wrongWidth(row, header.names.length, name);
  return undefined;
}

function isBlank(row: Row, text: Buffer, { width }: Layout): boolean {
  // In a single column, `""` is a null and a space is a value.
  if (width === 1) return text.length === 0 || (row.filledWidth === 0 && row.width > 1);
  return row.filledWidth === 0 || (row.width === 1 && String(text).trim() === '');
}

/**
 * Yields the data rows as they are, but each ending in LF and without the blank ones, and fills in `found`.
 * It refuses the first irregular row, though only at the end: a quote that never closes is the better explanation.
 */
export async function* tidyRows(
  file: InputFile,
  layout: Layout,
  limits: Limits,
  found: Findings,
): AsyncGenerator<Buffer> {
  let refusal: RowsmithError | undefined;
  let blanks = 0;
  for await (const rows of rowBatches(file, layout.delimiter, layout.body, limits)) {
    if (refusal) continue;
    const offset = rows[0]!.start;
    const bytes = await file.bytes(offset, rows.at(-1)!.end);
    const tidy = Buffer.alloc((layout.width === 1 ? blanks : 0) + bytes.length + 1, LF);
    let length = 0;
    for (const row of rows) {
      const text = bytes.subarray(row.start - offset, row.end - offset);
      if (isBlank(row, text, layout)) {
        blanks++;
        continue;
      }
      refusal ??= irregularity(row, layout, file.name);
      // Between the values of a single column, a blank line is a null, and stays.
      if (layout.width === 1 && found.end > 0) length += blanks;
      else found.blankRows += blanks;
      blanks = 0;
      length += text.copy(tidy, length) + 1;
      found.filledWidth = Math.max(found.filledWidth, row.filledWidth);
      found.end = row.end;
    }
    yield tidy.subarray(0, length);
  }
  if (refusal) throw refusal;
  found.blankRows += blanks;
}
