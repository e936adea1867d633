import { filledText } from '../params.ts';
import { defineRule } from './define-rule.ts';

export const copy = defineRule({
  name: 'COPY',
  description: 'Adds a column that holds the same values.',
  example: { column: 'job', to: 'jobCode' },
  params: { to: filledText().describe("The new column's name, which no other column may have.") },
  effect: ({ cell }, { to }) => ({ value: cell, into: to }),
});
