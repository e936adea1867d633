import { sql } from '../sql.ts';
import { defineCheck } from './define-check.ts';

export const notNull = defineCheck({
  name: 'NOT_NULL',
  description: 'Requires a value. In a CSV file an empty field is null.',
  example: { column: 'email', maxFailRatePct: 2 },
  params: {},
  rateName: 'maxNullRatePct',
  scope: 'ROW',
  failsNull: true,
  fails: ({ cell }) => sql`${cell} IS NULL`,
  failure: () => 'no value',
});
