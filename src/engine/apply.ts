import type { Plan } from '../domain/plan/plan.ts';
import { sql, type Sql } from '../domain/sql.ts';
import { ROW, type Table } from '../domain/table.ts';
import type { DuckDbSession, OnProgress } from '../runtime/duckdb-session.ts';

/** Scans `table` once, runs the rules and the row checks, and returns the applied rows, kept in the session. */
export async function applyPlan(
  session: DuckDbSession,
  plan: Plan,
  table: Table,
  onProgress?: OnProgress,
): Promise<Sql> {
  await session.run(sql`CREATE OR REPLACE TEMP TABLE applied AS ${plan.apply(table)}`, onProgress);
  // Once the table is committed its rowid is the row's place, at no cost.
  return table.numbered ? sql`applied` : sql`(SELECT rowid + 1 AS ${ROW}, * FROM applied)`;
}
