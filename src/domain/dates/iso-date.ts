import { sql, type Sql } from '../sql.ts';
import type { DateReading } from './read-date.ts';

const HOUR = String.raw`(?:[01]\d|2[0-3])`;
const SIXTY = String.raw`[0-5]\d`;
const OFFSET = String.raw`(?: ?(Z|[+-]${HOUR}(?::?${SIXTY})?))?`;
const DAY = String.raw`\d{4}-\d\d-\d\d`;
const EXTENDED = String.raw`(${DAY})(?:[T ](${HOUR}:${SIXTY}(?::${SIXTY}(?:[.,]\d+)?)?)${OFFSET})?`;
// In the basic form a day-first date of the years 1900 to 2099 cannot pass by mistake: its century would be the month.
const BASIC = String.raw`([12]\d{3})(\d\d)(\d\d)(?:T(${HOUR})(${SIXTY})(${SIXTY})?${OFFSET})?`;

/** The TIMESTAMP of a date or time in ISO 8601's usual form, as it was written, or null. */
export const isoTime = (value: Sql): Sql => sql`CASE
  WHEN regexp_full_match(${value}, ${DAY}) THEN TRY_CAST(${value} AS DATE)::TIMESTAMP
  WHEN regexp_full_match(${value}, ${EXTENDED})
    THEN TRY_CAST(replace(regexp_replace(${value}, ${`^${EXTENDED}$`}, '\1 \2'), ',', '.') AS TIMESTAMP) END`;

/** Reads ISO 8601 in its usual form, `2024-03-15T10:30:00+01:00`, and in its basic form, `20240315T103000Z`. */
export function isoReadings(padded: Sql): DateReading[] {
  const value = sql`trim(${padded})`;
  const group = (pattern: string, index: number) =>
    sql`nullif(regexp_extract(${value}, ${`^${pattern}$`}, ${index}), '')`;
  const basicDigits = sql`rpad(regexp_replace(${value}, ${`^${BASIC}$`}, '\1\2\3\4\5\6'), 14, '0')`;
  return [
    { time: isoTime(value), offset: group(EXTENDED, 3) },
    {
      time: sql`CASE WHEN regexp_full_match(${value}, ${BASIC}) THEN try_strptime(${basicDigits}, '%Y%m%d%H%M%S') END`,
      offset: group(BASIC, 7),
    },
  ];
}
