import type { Plan } from '../domain/plan/plan.ts';
import { sql, type Sql } from '../domain/sql.ts';
import { ROW, type Table } from '../domain/table.ts';
import { isWide } from '../domain/wide.ts';
import type { DuckDbSession, OnProgress } from '../runtime/duckdb-session.ts';

/** Scans `table` once, runs the rules and the row checks, and returns the applied rows, kept in the session. */
export async function applyPlan(
  session: DuckDbSession,
  plan: Plan,
  table: Table,
  onProgress?: OnProgress,
): Promise<Sql> {
  // A subquery that adds `_row` to a wide table would be planned again for each query on it.
  const numbersFirst = !table.numbered && isWide(table.columns.length);
  const query = numbersFirst
    ? sql`SELECT row_number() OVER () AS ${ROW}, * FROM (${plan.apply(table)})`
    : plan.apply(table);
  await session.run(sql`CREATE OR REPLACE TEMP TABLE applied AS ${query}`, onProgress);
  // Once the table is committed its rowid is the row's place, at no cost.
  return table.numbered || numbersFirst ? sql`applied` : sql`(SELECT rowid + 1 AS ${ROW}, * FROM applied)`;
}
