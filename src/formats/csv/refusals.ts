import { RowsmithError } from '../../domain/errors.ts';
import { rowTooLarge, type Limits } from '../../domain/limits.ts';
import { counted } from '../../domain/wording.ts';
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

export const textAfterQuote = (line: number, name: string): RowsmithError =>
  irregular(`Line ${line} of ${name} has text after a closing quote.`, QUOTE_FIX);

export function wrongWidth(row: Row, width: number, name: string): RowsmithError {
  const problem = `Line ${row.line} of ${name} has ${counted(row.width, 'value')}, but the table has ${counted(width, 'column')}.`;
  const otherwise = `If the separator or the header was mistaken, set ${DELIMITER_OPTION} or ${HEADER_ROW_OPTION}.`;
  if (row.width > width) return irregular(problem, `Put quotes around a value that holds the separator. ${otherwise}`);
  if (row.lineEnd === '')
    return irregular(problem, 'The file ends there, so it may be cut off: get it again, or mend or remove that row.');
  return irregular(problem, `Add the missing separators, or remove the row. ${otherwise}`);
}
