import type { ColumnProfile, InferredType } from '../domain/report.ts';
import { ratePct } from '../domain/score.ts';
import { field, list, sql, type Sql } from '../domain/sql.ts';
import { ROW } from '../domain/table.ts';
import { exactOrder } from '../domain/values/numbers.ts';
import { composed } from '../domain/values/text.ts';
import { inferType, kindOf, rankOf } from '../domain/values/value-kinds.ts';
import type { DuckDbSession, OnProgress } from '../runtime/duckdb-session.ts';
import { LONGEST_SAMPLE } from './tally.ts';

export interface ProfiledColumn {
  name: string;
  value: Sql;
}

// A long column has a query to itself, so that one hash table is alive at a time. Short ones share, as planning would cost more than the work.
const CELLS_A_QUERY = 200_000;
const MOST_VALUES = 5;

const VALUE = field('v');

/** What one scan finds out about a column that has a value. */
interface Measures {
  place: number;
  filled: number;
  distinctCount: number;
  kinds: number;
  textEnds: [string, string];
  /** Null where two values tie for an end. */
  rankedEnds: [string | null, string | null];
  samples: string[];
  topValues: string[];
  topCounts: number[];
}

/** Profiles `columns` exactly, over all `rowCount` of `rows`. */
export async function profileColumns(
  session: DuckDbSession,
  rows: Sql,
  rowCount: number,
  columns: ProfiledColumn[],
  onProgress?: OnProgress,
): Promise<ColumnProfile[]> {
  const width = Math.max(1, Math.floor(CELLS_A_QUERY / Math.max(rowCount, 1)));
  const profiles: ColumnProfile[] = [];
  for (let start = 0; start < columns.length; start += width) {
    const batch = columns.slice(start, start + width);
    const found = await session.rows<Measures>(measuresQuery(rows, batch), (done) =>
      onProgress?.((start + done * batch.length) / columns.length),
    );
    const byPlace = new Map(found.map((measures) => [measures.place, measures]));
    for (const [place, column] of batch.entries())
      profiles.push(await toProfile(session, rows, rowCount, column, byPlace.get(place)));
    onProgress?.(profiles.length / columns.length);
  }
  return profiles;
}

/** Each distinct value of each column, with its count, its first row, its kind and its rank. */
function distinctValues(rows: Sql, columns: ProfiledColumn[]): Sql {
  const values = list(columns.map(({ value }) => value));
  const cells =
    columns.length === 1
      ? sql`0 AS place, ${values} AS cell`
      : sql`unnest(range(${columns.length})) AS place, unnest([${values}]) AS cell`;
  const counted = sql`SELECT place, ${composed(field('cell'))} AS ${VALUE}, count(*) AS n, min(${ROW}) AS first
    FROM (SELECT ${ROW}, ${cells} FROM ${rows}) WHERE cell IS NOT NULL GROUP BY ALL`;
  return sql`(SELECT *, ${rankOf(VALUE, field('kind'))} AS rank FROM (SELECT *, ${kindOf(VALUE)} AS kind FROM (${counted})))`;
}

function measuresQuery(rows: Sql, columns: ProfiledColumn[]): Sql {
  const cut = (values: Sql) => sql`list_transform(${values}, lambda whole: left(whole, ${LONGEST_SAMPLE}))`;
  const end = (pick: Sql, ranks: Sql) =>
    sql`CASE WHEN ${ranks}[1] IS DISTINCT FROM ${ranks}[2] THEN ${pick}(v, rank) END`;
  // Among values of one count, the one seen first comes first, so the result does not depend on the threads.
  return sql`SELECT ${columns.length === 1 ? sql`any_value(place)` : sql`place`} AS place,
      sum(n) AS filled, count(*) AS "distinctCount", bit_or(kind) AS kinds,
      ${cut(sql`[min(v), max(v)]`)} AS "textEnds",
      ${cut(sql`[${end(sql`arg_min`, sql`min(rank, 2)`)}, ${end(sql`arg_max`, sql`max(rank, 2)`)}]`)} AS "rankedEnds",
      ${cut(sql`arg_min(v, first, ${MOST_VALUES})`)} AS samples,
      ${cut(sql`arg_max(v, n * ${2 ** 31} - first, ${MOST_VALUES})`)} AS "topValues",
      max(n, ${MOST_VALUES}) AS "topCounts"
    FROM ${distinctValues(rows, columns)} ${columns.length === 1 ? sql`` : sql`GROUP BY place`}`;
}

/** The least and the greatest value, where a DOUBLE cannot tell them from the next: `1` and `1.0`, or numbers of 20 digits. */
async function tiedEnds(
  session: DuckDbSession,
  rows: Sql,
  column: ProfiledColumn,
  type: InferredType,
): Promise<string[]> {
  const order = sql`row(rank, ${type === 'INTEGER' || type === 'DECIMAL' ? exactOrder(VALUE) : 0}, v)`;
  const { ends } = await session.one<{ ends: string[] }>(sql`
    WITH ranked AS MATERIALIZED (SELECT v, rank FROM ${distinctValues(rows, [column])})
    SELECT [left(arg_min(v, ${order}), ${LONGEST_SAMPLE}), left(arg_max(v, ${order}), ${LONGEST_SAMPLE})] AS ends
    FROM ranked WHERE rank IN (SELECT unnest([min(rank), max(rank)]) FROM ranked)`);
  return ends;
}

async function toProfile(
  session: DuckDbSession,
  rows: Sql,
  rowCount: number,
  column: ProfiledColumn,
  measures: Measures | undefined,
): Promise<ColumnProfile> {
  const {
    filled = 0,
    distinctCount = 0,
    kinds = 0,
    textEnds = [],
    rankedEnds = [],
    samples = [],
    topValues = [],
    topCounts = [],
  } = measures ?? {};
  const type = inferType(kinds);
  const isText = type === 'STRING' || type === 'MIXED' || type === 'NULL';
  const [min = null, max = null] = isText
    ? textEnds
    : rankedEnds.some((end) => end === null)
      ? await tiedEnds(session, rows, column, type)
      : rankedEnds;
  return {
    name: column.name,
    type,
    nullCount: rowCount - filled,
    nullRatePct: ratePct(rowCount - filled, rowCount),
    distinctCount,
    uniqueRatePct: ratePct(distinctCount, filled),
    min,
    max,
    samples,
    topValues: topValues.map((value, index) => ({ value, count: topCounts[index] ?? 0 })),
  };
}
