import { text } from '../params.ts';
import { sql } from '../sql.ts';
import { isBlank } from '../values/text.ts';
import { defineRule } from './define-rule.ts';

export const defaultValue = defineRule({
  name: 'DEFAULT_VALUE',
  description: 'Fills in a value that is null, empty or blank.',
  example: { column: 'country', defaultValue: 'US' },
  params: { defaultValue: text().describe('The value to fill in.') },
  effect: ({ cell }, params) => ({
    value: sql`CASE WHEN NOT ${isBlank(cell)} THEN ${cell} ELSE ${params.defaultValue} END`,
  }),
});
