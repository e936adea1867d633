import { createReadStream } from 'node:fs';
import { field, list, sql } from '../../../domain/sql.ts';
import { cell, type DeclaredType } from '../../../domain/table.ts';
import type { DuckDbSession } from '../../../runtime/duckdb-session.ts';
import { scratchPath } from '../../input-file.ts';
import { AT_FAULT, type MarkedTable } from '../../writer.ts';

export interface SheetRow {
  values: (string | null)[];
  /** Of each value, if some column mixes types. */
  types: (DeclaredType | null)[];
  atFault: number[];
}

// A batch is a few milliseconds' work, after which the event loop has its turn.
const BATCH_BYTES = 32 * 1024;

/** Brings a table's rows into JavaScript in flat memory, through a temporary file. `done` runs from 0 to 1. */
export async function* rowBatches(
  session: DuckDbSession,
  { columns, relation, marked }: MarkedTable,
): AsyncGenerator<{ rows: SheetRow[]; done: number }> {
  await using cleanUp = new AsyncDisposableStack();
  const path = scratchPath(session, cleanUp);
  const values = list(columns.map((_, index) => cell(index)));
  const mixesTypes = columns.some(({ typeField }) => typeField);
  const types = list(mixesTypes ? columns.map(({ typeField }) => (typeField ? field(typeField) : null)) : []);
  const rowCount = await session.run(sql`
    COPY (SELECT [${values}] AS "values", [${types}]::VARCHAR[] AS types,
      ${marked ? AT_FAULT : sql`[]::INTEGER[]`} AS "atFault" FROM ${relation})
    TO ${path} (FORMAT json, COMPRESSION 'none')`);

  let [rest, rowsRead] = ['', 0];
  // `readline` would also end a line at U+2028, which JSON leaves bare.
  for await (const chunk of createReadStream(path, { encoding: 'utf8', highWaterMark: BATCH_BYTES })) {
    session.signal?.throwIfAborted();
    const lines = (chunk as string).split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop()!;
    rowsRead += lines.length;
    if (lines.length > 0) yield { rows: lines.map((line) => JSON.parse(line) as SheetRow), done: rowsRead / rowCount };
  }
}
