import fc from 'fast-check';
import { expect, test } from 'vitest';
import { list, sql } from '../../src/domain/sql.ts';
import { duckdb } from '../support/engine.ts';

test('any text is a literal of itself', async () => {
  const unit = fc.oneof(
    fc.constantFrom("'", '\\', '\0', '--', '\n', '$$', '"', '\u00A0', '\u3000', '\uFEFF'),
    fc.string({ unit: 'binary', maxLength: 1 }),
  );
  const texts = fc.sample(fc.string({ unit }), { seed: 7, numRuns: 500 });
  await using session = await duckdb.session();
  expect(await session.one(sql`SELECT [${list(texts)}] AS texts`)).toEqual({ texts });
});

test('a negative number after a minus sign opens no comment', async () => {
  await using session = await duckdb.session();
  expect(await session.one(sql`SELECT 1 -${-2} AS n`)).toEqual({ n: 3 });
});
