import type { Probe } from '../kind.ts';
import { sql } from '../sql.ts';

export const patternProbe = (pattern: string): Probe => ({
  param: 'pattern',
  sql: sql`regexp_matches('', ${pattern})`,
  fix: 'Patterns run on RE2, which has no look-ahead, look-behind or back-references.',
});
