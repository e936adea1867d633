import { count } from '../params.ts';
import { sql } from '../sql.ts';
import { counted } from '../wording.ts';
import { defineCheck } from './define-check.ts';

export const minLength = defineCheck({
  name: 'MIN_LENGTH',
  description: 'Requires at least so many characters.',
  example: { column: 'phone', length: 10 },
  params: { length: count().describe('The fewest characters that pass, in Unicode code points.') },
  scope: 'ROW',
  fails: ({ cell }, { length }) => sql`length(${cell}) < ${length}`,
  failure: ({ length }) => `a value shorter than ${counted(length, 'character')}`,
});
