import { join } from 'node:path';
import { DuckDBConnection } from '@duckdb/node-api';
import { sql } from '../src/domain/sql.ts';
import { customers, timeRun, type Figure } from './measure.ts';

const ROWS = 1_000_000;

/** The reference file as JSON, with its ages and amounts as numbers. */
async function asJson(csv: string, path: string, isArray: boolean): Promise<string> {
  const connection = await DuckDBConnection.create();
  const rows = sql`SELECT * REPLACE (age::INTEGER AS age, amount::DOUBLE AS amount) FROM read_csv(${csv}, all_varchar = true)`;
  await connection.run(String(sql`COPY (${rows}) TO ${path} (FORMAT json, ARRAY ${isArray})`));
  connection.closeSync();
  return path;
}

export async function* json(folder: string): AsyncGenerator<Figure> {
  const csv = customers(folder, ROWS);
  const reference = await timeRun(folder, csv);
  const lines = await timeRun(folder, await asJson(csv, join(folder, 'customers.jsonl'), false));
  yield {
    measure: 'JSON Lines, 1M rows, against CSV',
    value: lines.seconds / reference.seconds,
    unit: 'times',
    atMost: 1.5,
  };
  const array = await timeRun(folder, await asJson(csv, join(folder, 'customers.json'), true));
  yield { measure: 'JSON array, 1M rows, against CSV', value: array.seconds / reference.seconds, unit: 'times' };
  yield { measure: 'JSON array, 1M rows, peak memory', value: array.gigabytes, unit: 'GB' };
}
