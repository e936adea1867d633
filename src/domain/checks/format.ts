import { choice } from '../params.ts';
import { sql } from '../sql.ts';
import { FORMATS, type Format } from '../values/formats.ts';
import { defineCheck } from './define-check.ts';

export const format = defineCheck({
  name: 'FORMAT',
  description: 'Requires a value in a well-known format.',
  example: { column: 'email', format: 'EMAIL' },
  params: {
    format: choice(Object.keys(FORMATS) as Format[]).describe(
      'The format. Codes and IBANs are in upper case, and `PHONE` is E.164.',
    ),
  },
  scope: 'ROW',
  fails: ({ cell }, params) => sql`NOT (${FORMATS[params.format].holds(cell)})`,
  failure: (params) => `a value that is not ${FORMATS[params.format].words}`,
});
