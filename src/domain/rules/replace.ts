import { filledText, text } from '../params.ts';
import { sql } from '../sql.ts';
import { rewriteCell } from '../values/rewrite.ts';
import { comparableText } from '../values/text.ts';
import { defineRule } from './define-rule.ts';

export const replace = defineRule({
  name: 'REPLACE',
  description: 'Replaces every occurrence of a piece of text.',
  example: { column: 'street', find: 'Str.', replace: 'Street' },
  params: {
    find: filledText().describe('The text to look for, taken literally.'),
    replace: text().describe('The text to put in its place. It may be empty.'),
  },
  effect({ cell, compute }, params) {
    const find = comparableText(params.find, false);
    return {
      value: rewriteCell(cell, compute, { plainly: (value) => sql`replace(${value}, ${find}, ${params.replace})` }),
    };
  },
});
