import type { Sample } from '../domain/report.ts';
import { list, sql, type Sql } from '../domain/sql.ts';
import { ROW } from '../domain/table.ts';
import type { DuckDbSession } from '../runtime/duckdb-session.ts';

const MOST_SAMPLES = 5;
export const LONGEST_SAMPLE = 1000;

/** Runs aggregates in one scan, and gives their values in order. */
export async function aggregate<Value>(session: DuckDbSession, rows: Sql, aggregates: Sql[]): Promise<Value[]> {
  if (aggregates.length === 0) return [];
  const { values } = await session.one<{ values: Value[] }>(sql`SELECT [${list(aggregates)}] AS "values" FROM ${rows}`);
  return values;
}

/** Counts, in one scan, the rows for which each of `flags` is true. */
export async function countFlags(
  session: DuckDbSession,
  rows: Sql,
  flags: Sql[],
): Promise<(flag: Sql | undefined) => number> {
  const counts = await aggregate<number | null>(
    session,
    rows,
    flags.map((flag) => sql`count_if(${flag})`),
  );
  const byFlag = new Map(flags.map((flag, index) => [flag, counts[index]]));
  return (flag) => (flag && byFlag.get(flag)) ?? 0;
}

/** The first rows for which each flag is true, with what `sample` shows of them. */
export function firstSamples(
  session: DuckDbSession,
  rows: Sql,
  wanted: { flag: Sql; sample: Sql }[],
): Promise<Sample[][]> {
  const aggregates = wanted.map(({ flag, sample }) => {
    const value = sql`CASE WHEN ${flag} THEN left(${sample}, ${LONGEST_SAMPLE}) END`;
    return sql`arg_min({'row': ${ROW}, 'value': ${value}}, CASE WHEN ${flag} THEN ${ROW} END, ${MOST_SAMPLES})`;
  });
  return aggregate<Sample[]>(session, rows, aggregates);
}
