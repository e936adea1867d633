import { RowsmithError } from '../../domain/errors.ts';
import { rowTooLarge, type Limits } from '../../domain/limits.ts';
import type { Row } from './row-scanner.ts';

const QUOTE_FIX = 'Put the whole value in quotes, and write each quote inside it twice.';

/** The read options have one spelling as flags and another in a recipe and the API. */
export const DELIMITER_OPTION = 'delimiter (--delimiter)';
export const HEADER_ROW_OPTION = 'headerRow (--header-row)';

export const irregular = (problem: string, fix: string): RowsmithError =>
  new RowsmithError('IRREGULAR_FILE', { problem, fix });

/** Refuses a row past which the file cannot be read in any way. */
export function assertReadable(row: Row, name: string, limits: Limits): void {
  const { openedOn, closedOn } = row.badQuote ?? {};
  if (openedOn !== closedOn)
    throw new RowsmithError('MALFORMED_FILE', {
      problem: `A quote opens on line ${openedOn} of ${name} and ${
        closedOn ? `runs on into a value on line ${closedOn}` : 'never closes'
      }.`,
      fix: `Check that the file is whole. ${QUOTE_FIX}`,
    });
  if (row.end - row.start > limits.maxRowBytes) throw rowTooLarge(`The row on line ${row.line} of ${name}`, limits);
}

export const unclearQuotes = (line: number, name: string): RowsmithError =>
  irregular(`The header on line ${line} of ${name} has quotes that may or may not be part of a name.`, QUOTE_FIX);
