import { list, sql, type Sql } from '../sql.ts';

const LONGEST_SCAN = 32;

/**
 * The place of `value` among the distinct `keys`, from 1, or null.
 * It is no join, because a join would let DuckDB reorder the rows.
 */
export function placeAmong(keys: string[], value: Sql): Sql {
  // A cast to an enum is DuckDB's one hash look-up within an expression. An enum cannot hold a NUL.
  if (keys.length > LONGEST_SCAN && !keys.some((key) => key.includes('\0')))
    return sql`(enum_code(TRY_CAST(${value} AS ENUM(${list(keys)})))::INTEGER + 1)`;
  return sql`CASE WHEN ${value} IS NOT NULL THEN list_position([${list(keys)}], ${value}) END`;
}
