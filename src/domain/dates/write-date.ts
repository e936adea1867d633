import { join, sql, type Sql } from '../sql.ts';
import type { DateField, DatePattern } from './date-pattern.ts';
import type { DateReading } from './read-date.ts';

function writeOffset(letters: string, offset: Sql): Sql {
  const digits = sql`CASE ${offset} WHEN 'Z' THEN '+0000' ELSE rpad(replace(${offset}, ':', ''), 5, '0') END`;
  if (letters === 'Z') return digits;
  const [pattern, replacement] =
    letters === 'X' ? ['^(...)00$', '\\1'] : ['^(...)', letters === 'XXX' ? '\\1:' : '\\1'];
  return sql`CASE WHEN ${digits} = '+0000' THEN 'Z' ELSE regexp_replace(${digits}, ${pattern}, ${replacement}) END`;
}

/** The SQL for a field that strftime cannot write. */
function special({ letters, unit }: DateField, { time, offset }: DateReading): Sql | undefined {
  if (unit === 'offset') return writeOffset(letters, offset);
  return unit === 'fraction' ? sql`left(strftime(${time}, '%f'), ${letters.length})` : undefined;
}

/** The pattern ends in a literal `Z`, which says that the time is in UTC. */
export const claimsUtc = (pattern: DatePattern): boolean => pattern.at(-1) === 'Z';

/** Null when there is no time, when the pattern has an offset and the value had none, or when its `Z` would be untrue. */
export function writeDate(reading: DateReading, pattern: DatePattern): Sql {
  const pieces: (Sql | string)[] = [];
  for (const part of pattern) {
    const piece = typeof part === 'string' ? part.replaceAll('%', '%%') : (special(part, reading) ?? part.code);
    const last = pieces.at(-1);
    if (typeof piece === 'string' && typeof last === 'string') pieces[pieces.length - 1] = last + piece;
    else pieces.push(piece);
  }
  const texts = pieces.map((piece) => (typeof piece === 'string' ? sql`strftime(${reading.time}, ${piece})` : piece));
  const text = join(texts, sql` || `);
  return claimsUtc(pattern)
    ? sql`CASE WHEN NOT regexp_matches(coalesce(${reading.offset}, ''), '[1-9]') THEN ${text} END`
    : text;
}
