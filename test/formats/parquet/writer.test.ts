import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sql } from '../../../src/domain/sql.ts';
import { writeRows } from '../../../src/formats/write.ts';
import { duckdb, tableOf } from '../../support/engine.ts';
import { refusal, write } from '../../support/files.ts';

async function written(type, values) {
  await using session = await duckdb.session();
  const path = join(session.folder, 'out');
  const rows = values.map((value) => [value]);
  const table = { ...tableOf(['v'], rows), columns: [{ name: 'v', type }] };
  const { notes } = await writeRows(session, table, path, { format: 'parquet' });
  await session.run(sql`SET TimeZone = 'UTC'`);
  const found = await session.one(
    sql`SELECT typeof(first(v)) AS type, coalesce(list(v::VARCHAR), []) AS "values" FROM read_parquet(${path})`,
  );
  return { ...found, notes };
}

test.each([
  ['STRING', ['007', '', '\0', null], 'VARCHAR'],
  ['INTEGER', ['9223372036854775807', '-1', null], 'BIGINT'],
  ['INTEGER', ['9223372036854775808', '9'.repeat(38)], 'DECIMAL(38,0)'],
  ['INTEGER', [], 'BIGINT'],
  ['DECIMAL', ['1.10', '-0.5', '3'], 'DECIMAL(18,2)', ['1.10', '-0.50', '3.00']],
  ['DECIMAL', ['12345678901234567890.123456789'], 'DECIMAL(38,9)'],
  ['DECIMAL', ['1e-07', '0.30000000000000004', 'inf', '2'], 'DOUBLE', ['1e-07', '0.30000000000000004', 'inf', '2.0']],
  ['BOOLEAN', ['true', 'false', null], 'BOOLEAN'],
  ['DATE', ['0001-01-01', '2024-02-29'], 'DATE'],
  ['TIMESTAMP', ['2024-01-01T10:00:00.123456'], 'TIMESTAMP', ['2024-01-01 10:00:00.123456']],
  ['TIMESTAMP', ['2024-01-01 10:00:00.123456789'], 'TIMESTAMP_NS'],
  ['TIMESTAMP', ['2024-01-01T10:00:00Z'], 'TIMESTAMP WITH TIME ZONE', ['2024-01-01 10:00:00+00']],
  ['JSON', ['[1.10, "a"]'], 'JSON'],
])('%s %j is written as %s', async (declared, given, type, values = given) => {
  expect(await written(declared, given)).toEqual({ type, values, notes: [] });
});

test.each([
  ['INTEGER', ['1', '1.5']],
  ['INTEGER', ['007']],
  ['INTEGER', ['9'.repeat(39)]],
  ['DECIMAL', ['1.5', 'n/a']],
  ['DECIMAL', [`0.${'3'.repeat(39)}`]],
  ['DECIMAL', ['1e-400']],
  ['BOOLEAN', ['true', 'yes']],
  ['DATE', ['2023-02-29']],
  ['DATE', ['2024-01-01T10:00:00']],
  ['TIMESTAMP', ['2024-01-01T00:30:00+10:00']],
  ['JSON', ['[1']],
])('%s %j stays text, with a note', async (declared, values) => {
  const notes = [expect.stringContaining('"v" is written as text')];
  expect(await written(declared, values)).toEqual({ type: 'VARCHAR', values, notes });
});

test('refuses names that would not stay as they are', async () => {
  const refused = (names) => refusal(write(tableOf(names, []), { format: 'parquet' }));
  expect(await refused(['id', 'ID'])).toMatch(/^WRITE_FAILED: The columns "id" and "ID" differ only in case/);
  expect(await refused(['a\0'])).toMatch(/^WRITE_FAILED: A Parquet column cannot be named "a\\u0000"/);
});

test('keeps odd names', async () => {
  await using session = await duckdb.session();
  const [path, names] = [join(session.folder, 'out'), ['é', 'É', 'a.b', 'say "hi"', 'c0', '*']];
  await writeRows(session, tableOf(names, [names]), path, { format: 'parquet' });
  expect(await session.one(sql`FROM read_parquet(${path})`)).toEqual(
    Object.fromEntries(names.map((name) => [name, name])),
  );
});
