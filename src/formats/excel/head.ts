import { chooseHeaderRow } from '../header-row.ts';
import { noFacts, textLength, type Sheet, type SheetRow } from './workbook.ts';

const HEAD = { rows: 200, length: 2 ** 23 };

/** The first rows that hold a value. */
export async function readHead(sheet: Sheet): Promise<SheetRow[]> {
  const head: SheetRow[] = [];
  let length = 0;
  for await (const rows of sheet.rows(noFacts()))
    for (const row of rows) {
      length += textLength(row.cells);
      if (head.push(row) === HEAD.rows || length > HEAD.length) return head;
    }
  return head;
}

/** The number of the row with the column names. */
export function findHeaderRow(head: SheetRow[]): number {
  // Taken as they end, rows show the table's width in spite of remarks beside it.
  const row = head[Math.max(chooseHeaderRow(head.map(({ cells }) => cells)), 0)]!;
  if (row.cells.filter(Boolean).length > 1) return row.number;

  // That takes a table whose later columns are mostly empty for a single column, and its title for the header.
  const width = Math.max(...head.map(({ cells }) => cells.length));
  const padded = head.map(({ cells }) => Array.from({ length: width }, (_, column) => cells[column]));
  return (head[chooseHeaderRow(padded)] ?? row).number;
}
