import { expect, test } from 'vitest';
import { field, sql } from '../../../src/domain/sql.ts';
import { comparable, comparableText } from '../../../src/domain/values/text.ts';
import { duckdb } from '../../support/engine.ts';

test('a parameter and a value fold case alike, in Latin, Greek, Cyrillic and Armenian', async () => {
  await using session = await duckdb.session();
  const letters = await session.rows(sql`
    SELECT letter, ${comparable(field('letter'), true, (value) => value)} AS folded FROM (SELECT chr(range::INT) AS letter FROM range(1, 8192) WHERE range NOT BETWEEN 1536 AND 7679)`);
  expect(letters).toHaveLength(2047);
  expect(letters.filter(({ letter, folded }) => comparableText(letter, true) !== folded)).toEqual([]);
});
