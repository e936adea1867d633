import { mostUnpacked, rowTooLarge, tooManyColumns, unpacksTooLarge, type Limits } from '../../domain/limits.ts';
import type { InputFile } from '../input-file.ts';
import { spoolRows, type Spool, type SpooledRow } from '../spool.ts';
import { MergeFiller } from './merges.ts';
import { noFacts, textLength, type CellRange, type Sheet, type SheetFacts, type SheetRow } from './workbook.ts';

const BATCH_LENGTH = 2 ** 17;

export interface SheetLayout {
  /** 0 when there is none. */
  headerRow: number;
  merges: CellRange[];
  /** Makes a blank row between values a row of nulls. */
  keepsBlankRows: boolean;
}

export interface SpooledSheet {
  spool: Spool;
  facts: SheetFacts;
  /** Undefined when the header's row is blank. */
  header: SheetRow['cells'] | undefined;
  lastCells: SheetRow['cells'];
  lastRow: number;
  /** The header and the data lie from the column `left` to the one before `width`. */
  left: number;
  width: number;
  blankRows: number;
  filledMerges: number;
}

const byteLength = (cells: SheetRow['cells']) => cells.reduce((sum, value) => sum + Buffer.byteLength(value ?? ''), 0);

/** Hands the rows under the header to DuckDB, and measures the table on the way. */
export async function spoolSheet(
  file: InputFile,
  sheet: Sheet,
  { headerRow, merges, keepsBlankRows }: SheetLayout,
  limits: Limits,
): Promise<SpooledSheet> {
  const found: Omit<SpooledSheet, 'spool' | 'filledMerges'> = {
    facts: noFacts(),
    header: undefined,
    lastCells: [],
    lastRow: headerRow,
    left: Infinity,
    width: 0,
    blankRows: 0,
  };
  let [length, rowCount] = [0, 0];
  // Shared strings, merged ranges and far-off cells each let a small file stand for a huge table.
  function assertFits(size: number): void {
    if (size > mostUnpacked(limits, file.size)) throw unpacksTooLarge(file.name, limits, file.size);
  }
  let merged = 0;
  const filler = new MergeFiller(merges, (more) => assertFits((merged += more)));

  function measure({ number, cells }: SheetRow): void {
    const rowLength = textLength(cells);
    if (rowLength * 3 > limits.maxRowBytes && byteLength(cells) > limits.maxRowBytes)
      throw rowTooLarge(`Row ${number} of ${file.name}`, limits);
    found.left = Math.min(found.left, cells.findIndex(Boolean));
    found.width = Math.max(found.width, cells.length);
    if (found.width - found.left > limits.maxColumns) throw tooManyColumns(`The table in ${file.name}`, limits);
    assertFits(Math.max((length += rowLength), ++rowCount * found.width * 4));
  }

  function* toBatches(rows: Iterable<SheetRow>): Generator<SpooledRow[]> {
    let [batch, batchStart]: [SpooledRow[], number] = [[], length];
    for (const row of rows) {
      if (row.number < headerRow) continue;
      measure(row);
      if (row.number === headerRow) {
        found.header = row.cells;
        continue;
      }
      const blankRows = found.lastRow === 0 ? 0 : row.number - found.lastRow - 1;
      if (keepsBlankRows) for (let count = 0; count < blankRows; count++) batch.push({ cells: [] });
      else found.blankRows += blankRows;
      batch.push(row);
      found.lastRow = row.number;
      found.lastCells = row.cells;
      if (length - batchStart < BATCH_LENGTH) continue;
      yield batch;
      [batch, batchStart] = [[], length];
    }
    if (batch.length > 0) yield batch;
  }

  async function* batches(): AsyncGenerator<SpooledRow[]> {
    for await (const rows of sheet.rows(found.facts))
      yield* toBatches(merges.length > 0 ? rows.values().flatMap((row) => filler.upTo(row)) : rows);
    yield* toBatches(filler.upTo());
  }
  const spool = await spoolRows(file, batches());
  return { ...found, spool, filledMerges: filler.filled };
}
