import { readFile as readBytes } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/domain/limits.ts';
import { sql } from '../../../src/domain/sql.ts';
import { readFile } from '../../../src/formats/read.ts';
import { duckdb } from '../../support/engine.ts';
import { collect, read, refusal } from '../../support/files.ts';

async function parquet(query) {
  await using session = await duckdb.session();
  const path = join(session.folder, 'made');
  await session.run(sql`COPY (${query}) TO ${path} (FORMAT parquet)`);
  return await readBytes(path);
}

const VALUES = [
  [sql`18446744073709551615::UBIGINT`, 'INTEGER', '18446744073709551615'],
  [sql`12345678901234567890123456.10::DECIMAL(38, 2)`, 'DECIMAL', '12345678901234567890123456.10'],
  [sql`(-0.05)::DECIMAL(3, 3)`, 'DECIMAL', '-0.050'],
  [sql`0.1::FLOAT`, 'DECIMAL', '0.1'],
  [sql`0.1::DOUBLE + 0.2::DOUBLE`, 'DECIMAL', '0.30000000000000004'],
  [sql`false`, 'BOOLEAN', 'false'],
  [sql`DATE '2024-02-29'`, 'DATE', '2024-02-29'],
  [sql`TIMESTAMP '2024-01-02 03:04:05'`, 'TIMESTAMP', '2024-01-02T03:04:05'],
  [sql`'2024-01-02 03:04:05.123456789'::TIMESTAMP_NS`, 'TIMESTAMP', '2024-01-02T03:04:05.123456789'],
  [sql`'2024-01-02 03:04:05.5+02'::TIMESTAMPTZ`, 'TIMESTAMP', '2024-01-02T01:04:05.5Z'],
  [sql`'2024-01-02 03:04:05.123456789+00'::TIMESTAMPTZ_NS`, 'TIMESTAMP', '2024-01-02T03:04:05.123456789Z'],
  [sql`'infinity'::TIMESTAMPTZ`, 'TIMESTAMP', 'infinity'],
  [sql`TIME '03:04:05.25'`, 'STRING', '03:04:05.25'],
  [sql`'a\xFF'::BLOB`, 'STRING', String.raw`a\xFF`],
  [sql`'123e4567-e89b-12d3-a456-426614174000'::UUID`, 'STRING', '123e4567-e89b-12d3-a456-426614174000'],
  [sql`''`, 'STRING', ''],
  [sql`[1.10, NULL]`, 'JSON', '[1.10,null]'],
  [sql`[[], NULL, ['a"']]`, 'JSON', String.raw`[[],null,["a\""]]`],
  [sql`[0.1::FLOAT, 'nan']`, 'JSON', '[0.1,"nan"]'],
  [sql`[{a: DATE '2024-01-02', b: [true]}, NULL]`, 'JSON', '[{"a":"2024-01-02","b":[true]},null]'],
  [sql`MAP {1: {x: 2}}`, 'JSON', '{"1":{"x":2}}'],
  [sql`'{"a": 1.10}'::JSON`, 'JSON', '{"a": 1.10}'],
];

test('every type becomes exact text, whatever the time zone, and null stays null', async () => {
  const values = VALUES.map(([value]) => sql`if(range = 0, ${value}, NULL)`).reduce((a, b) => sql`${a}, ${b}`);
  const bytes = await parquet(sql`SELECT ${values} FROM range(2)`);
  await using session = await duckdb.session();
  await session.run(sql`SET SESSION TimeZone = 'Asia/Tokyo'`);
  expect(await readFile(session, Readable.from([bytes]), {}, collect(session))).toMatchObject({
    format: 'parquet',
    types: VALUES.map(([, type]) => type),
    rows: [VALUES.map(([, , text]) => text), VALUES.map(() => null)],
    notes: [expect.stringContaining('Read the bytes in')],
  });
});

test('structs become columns, and names that differ by case stay apart', async () => {
  const made = await parquet(
    sql`SELECT 1 AS id, 2 AS QQ, {id: 3, QQ: {x: 4}} AS o, 5 AS "o.id", [{id: 6, QQ: 7}] AS l`,
  );
  // DuckDB cannot write such names.
  const bytes = Buffer.from(made.toString('latin1').replaceAll('QQ', 'ID'), 'latin1');
  await using session = await duckdb.session();
  const columns = await readFile(session, Readable.from([bytes]), {}, async (table) => table.columns);
  expect(columns.map(({ path }) => path?.join('/'))).toEqual([
    undefined,
    undefined,
    'o/id',
    'o/ID/x',
    undefined,
    undefined,
  ]);
  expect(await read(bytes)).toMatchObject({
    names: ['id', 'ID', 'o.id', 'o.ID.x', 'o.id_2', 'l'],
    rows: [['1', '2', '3', '4', '5', '[{"id":6,"ID":7}]']],
  });
});

test('reads a file with no rows, one in gzip, and one without its last rows', async () => {
  const bytes = await parquet(sql`FROM range(3)`);
  expect(await read(await parquet(sql`FROM range(0)`))).toMatchObject({ names: ['range'], rows: [] });
  expect((await read(gzipSync(bytes), { skipLastRows: 1 })).rows).toEqual([['0'], ['1']]);
});

test('a header that starts like Parquet is text', async () => {
  expect((await read('PAR1,PARE\n1,2\n')).format).toBe('csv');
});

test.each([
  ['cut short', (bytes) => bytes.subarray(0, -1), /^MALFORMED_FILE: in.csv .* cut short/],
  ['encrypted', (bytes) => bytes.fill('PARE', 0, 4).fill('PARE', bytes.length - 4), /^UNSUPPORTED.*encrypted/],
  [
    'damaged in its index',
    (bytes) => bytes.fill(255, bytes.length - 200, bytes.length - 8),
    /^MALFORMED.*damaged[^/]*$/,
  ],
  ['damaged in a page', (bytes) => bytes.fill(255, 6, 60), /^MALFORMED.*damaged[^/]*$/],
])('names a file that is %s', async (_, spoil, message) => {
  expect(await refusal(read(spoil(await parquet(sql`FROM range(100)`))))).toMatch(message);
});

test.each([
  [{ maxColumns: 2 }, sql`SELECT 1, {a: 1, b: 2}`, /^LIMIT_EXCEEDED: .*2 columns/],
  [{ maxNesting: 2 }, sql`SELECT {a: {b: {c: 1}}}`, /^LIMIT_EXCEEDED: .*2 levels/],
  [{ maxRowBytes: 1000 }, sql`SELECT repeat('a', 600), repeat('b', 600)`, /^LIMIT_EXCEEDED: A row of in.csv/],
  [{ maxUploadBytes: 10_000, isLocal: false }, sql`SELECT 1 FROM range(20000)`, /^FILE_TOO_LARGE/],
])('holds to the limit %o', async (limit, query, message) => {
  expect(await refusal(read(await parquet(query), { limits: { ...DEFAULT_LIMITS, ...limit } }))).toMatch(message);
});

test('random tables come back unchanged', async () => {
  const text = fc.option(fc.string({ unit: 'binary' }));
  const row = fc.tuple(
    text,
    fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.array(text),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(row), async (given) => {
      const json = JSON.stringify(given.map(([s, i, d, l]) => ({ s, i: String(i), d: String(d), l })));
      const shape = '[{"s":"VARCHAR","i":"BIGINT","d":"DOUBLE","l":["VARCHAR"]}]';
      const { rows } = await read(
        await parquet(sql`SELECT r.* FROM (SELECT unnest(from_json(${json}, ${shape})) AS r)`),
      );
      expect(rows.map(([s, i, d, l]) => [s, BigInt(i), Number(d), JSON.parse(l)])).toEqual(
        given.map(([s, i, d, l]) => [s, i, d + 0, l]),
      );
    }),
    { seed: 7, numRuns: 20 },
  );
});
