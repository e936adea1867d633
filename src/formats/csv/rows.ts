import type { Limits } from '../../domain/limits.ts';
import type { InputFile } from '../input-file.ts';
import { assertReadable } from './refusals.ts';
import { RowScanner, type Place, type Row } from './row-scanner.ts';

/** Every row from `from` on, in batches that are never empty. It refuses a row past which no reading is possible. */
export async function* rowBatches(
  file: InputFile,
  delimiter: string,
  from: Place,
  limits: Limits,
): AsyncGenerator<Row[]> {
  const batch: Row[] = [];
  const scanner = new RowScanner(delimiter, from, (row) => {
    assertReadable(row, file.name, limits);
    batch.push(row);
  });
  for await (const chunk of file.chunks(from.start)) {
    scanner.push(chunk);
    // A row that is too large need not be read to its end, unless the cause may be a quote that never closes.
    const open = scanner.unquotedRow;
    if (open?.lineEnd === '') assertReadable({ ...open, end: scanner.offset }, file.name, limits);
    if (batch.length > 0) yield batch.splice(0);
  }
  scanner.end();
  if (batch.length > 0) yield batch;
}
