import { readFile as readText, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readFile } from '../../src/formats/read.ts';
import { writeRows } from '../../src/formats/write.ts';
import { duckdb, rowsOf } from './engine.ts';

/** A `consume` that gives all that was read as plain data. */
export const collect = (session) => async (table, summary) => ({
  names: table.columns.map(({ name }) => name),
  types: table.columns.map(({ type }) => type),
  rows: await rowsOf(session, table),
  ...summary,
});

/** Reads `content` as the file `in.csv`. */
export async function read(content, options = {}) {
  await using session = await duckdb.session();
  const path = join(session.folder, 'in');
  await writeFile(path, content);
  return await readFile(session, path, { displayName: 'in.csv', ...options }, collect(session));
}

export async function write(table, options) {
  await using session = await duckdb.session();
  const path = join(session.folder, 'out');
  const { guardedCells } = await writeRows(session, table, path, options);
  return { text: await readText(path, 'utf8'), guardedCells };
}

/** `CODE: message` of the error that `work` ends in. */
export const refusal = (work) =>
  work.then(
    () => 'It was not refused.',
    (error) => `${error.code}: ${error.message}`,
  );
