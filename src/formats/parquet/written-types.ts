import { list, sql, type Sql } from '../../domain/sql.ts';
import { cell, type DeclaredType, type Table } from '../../domain/table.ts';
import type { DuckDbSession } from '../../runtime/duckdb-session.ts';

// A cast alone would round 1.5 to 2, drop the zeros of 007 and the offset of a time, and read "yes" as true.
const INTEGER = String.raw`0|-?[1-9]\d*`;
const DECIMAL = String.raw`-?(0|[1-9]\d*)(\.\d+)?`;
const DAY = String.raw`\d{4}-\d\d-\d\d`;
const moment = (digits: number) => String.raw`${DAY}[T ]([01]\d|2[0-3]):\d\d(:[0-5]\d(\.\d{1,${digits}})?)?`;
// A double gives back any number of up to 15 digits.
const SHORT_NUMBER = String.raw`-?(\d(\.\d{1,14})?([eE][+-]?\d{1,2})?|[\d.]{1,15})`;

const COLUMNS_A_SCAN = 250;

const matches = (value: Sql, pattern: string) => sql`regexp_full_match(${value}, ${pattern})`;

/** An aggregate that gives the name of `type` if `holds` is true of every value, and else null. */
const ifAll = (value: Sql, holds: Sql, type: string | Sql) =>
  sql`CASE WHEN bool_and(${value} IS NULL OR coalesce(${holds}, false)) IS NOT false THEN ${type} END`;

const ifCast = (value: Sql, pattern: string, type: Sql) =>
  ifAll(value, sql`${matches(value, pattern)} AND TRY_CAST(${value} AS ${type}) IS NOT NULL`, String(type));

function ifDecimal(value: Sql, pattern: string): Sql {
  const scale = sql`coalesce(max(strlen(split_part(${value}, '.', 2))), 0)`;
  const digits = sql`coalesce(max(strlen(ltrim(split_part(${value}, '.', 1), '-0'))), 0) + ${scale}`;
  // Two precisions only, so that next week's file is likely to have the same schema.
  const precision = sql`CASE WHEN ${digits} <= 18 THEN 18 WHEN ${digits} <= 38 THEN 38 END`;
  return ifAll(value, matches(value, pattern), sql`'DECIMAL(' || ${precision} || ',' || ${scale} || ')'`);
}

function ifDouble(value: Sql): Sql {
  const printed = sql`TRY_CAST(${value} AS DOUBLE)::VARCHAR`;
  const isShort = sql`${matches(value, SHORT_NUMBER)} AND ${matches(value, `${DECIMAL}([eE].+)?`)}`;
  return ifAll(value, sql`${printed} = ${value} OR (${isShort})`, 'DOUBLE');
}

/** For each declared type, the types that may hold it, the best first. */
const CANDIDATES: Record<Exclude<DeclaredType, 'STRING'>, (value: Sql) => Sql[]> = {
  INTEGER: (value) => [ifCast(value, INTEGER, sql`BIGINT`), ifDecimal(value, INTEGER)],
  DECIMAL: (value) => [ifDecimal(value, DECIMAL), ifDouble(value)],
  BOOLEAN: (value) => [ifCast(value, 'true|false', sql`BOOLEAN`)],
  DATE: (value) => [ifCast(value, DAY, sql`DATE`)],
  TIMESTAMP: (value) => [
    ifCast(value, `${DAY}|${moment(6)}`, sql`TIMESTAMP`),
    ifCast(value, moment(9), sql`TIMESTAMP_NS`),
    ifCast(value, String.raw`${moment(6)}(Z|\+00(:?00)?)`, sql`TIMESTAMPTZ`),
  ],
  JSON: (value) => [ifAll(value, sql`json_valid(${value})`, 'JSON')],
};

/** By the place of each column with a declared type: DuckDB's name for a type that holds all its values, or null. */
export async function writtenTypes(
  session: DuckDbSession,
  { columns, relation }: Table,
): Promise<Map<number, string | null>> {
  const typed = columns.flatMap(({ type }, place) =>
    type === 'STRING' ? [] : [{ place, choice: sql`coalesce(${list(CANDIDATES[type](cell(place)))})` }],
  );
  const chosen = new Map<number, string | null>();
  for (let start = 0; start < typed.length; start += COLUMNS_A_SCAN) {
    const some = typed.slice(start, start + COLUMNS_A_SCAN);
    const { types } = await session.one<{ types: (string | null)[] }>(
      sql`SELECT [${list(some.map(({ choice }) => choice))}] AS types FROM ${relation}`,
    );
    for (const [index, { place }] of some.entries()) chosen.set(place, types[index] ?? null);
  }
  return chosen;
}
