import { count } from '../params.ts';
import { sql } from '../sql.ts';
import { counted } from '../wording.ts';
import { defineCheck } from './define-check.ts';

export const maxLength = defineCheck({
  name: 'MAX_LENGTH',
  description: 'Requires at most so many characters.',
  example: { column: 'name', length: 80 },
  params: { length: count().describe('The most characters that pass, in Unicode code points.') },
  scope: 'ROW',
  fails: ({ cell }, { length }) => sql`length(${cell}) > ${length}`,
  failure: ({ length }) => `a value longer than ${counted(length, 'character')}`,
});
