import { expect, test } from 'vitest';
import { createDatabase, query } from './database.ts';

test('each database is empty, separate, and gone once dropped', async () => {
  const [first, second] = await Promise.all([createDatabase(), createDatabase()]);
  await query(first.url, 'CREATE TABLE only_here ()');
  expect(await query(second.url, 'SELECT relname FROM pg_stat_user_tables')).toEqual([]);

  await Promise.all([first.drop(), second.drop()]);
  await expect(query(first.url, 'SELECT 1')).rejects.toThrow('does not exist');
});
