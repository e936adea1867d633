import { sql, type Sql } from '../sql.ts';
import { readIso } from './iso-date.ts';

/** The moment that an ISO 8601 date or time stands for, or null. One with no offset is taken to be in UTC. */
export function instant(value: Sql, compute: (value: Sql) => Sql): Sql {
  const { time, offset } = readIso(value, compute);
  const digits = compute(sql`rpad(replace(nullif(${offset}, 'Z'), ':', ''), 5, '0')`);
  const minutes = sql`${digits}[:3]::INTEGER * 60 + (${digits}[1] || ${digits}[4:])::INTEGER`;
  return compute(sql`${time} - to_minutes(coalesce(${minutes}, 0))`);
}
