import { LAST_COLUMN, LAST_ROW, type CellRange } from '../workbook.ts';

/** The column of `B7` or `$b$7` from 0, and its row from 1. One that it lacks is -1 or 0. */
export function parseReference(reference: string): { column: number; row: number } {
  let [column, row] = [0, 0];
  // A pattern costs five times as much, for every cell.
  for (let index = 0; index < reference.length; index++) {
    const code = reference.charCodeAt(index);
    if (code >= 65) column = column * 26 + (code & 31);
    else if (code >= 48) row = row * 10 + code - 48;
  }
  return { column: column - 1, row };
}

/** A range such as `A2:C9`, or whole columns or rows such as `A:C`. */
export function parseRange(range: string): CellRange {
  const [start = '', end = start] = range.split(':');
  const [first, last] = [parseReference(start), parseReference(end)];
  return {
    top: first.row || 1,
    bottom: Math.min(last.row || LAST_ROW, LAST_ROW),
    left: Math.max(first.column, 0),
    right: last.column < 0 ? LAST_COLUMN : Math.min(last.column, LAST_COLUMN),
  };
}
