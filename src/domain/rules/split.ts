import { filledText, oneOrMore } from '../params.ts';
import { sql } from '../sql.ts';
import { defineRule } from './define-rule.ts';

export const split = defineRule({
  name: 'SPLIT',
  description:
    'Cuts a value at a separator into new columns. The last takes all that is left, and a missing part is null.',
  example: { column: 'place', separator: ', ', to: ['city', 'country'] },
  params: {
    separator: filledText().describe('The text to cut at, taken literally.'),
    to: oneOrMore(filledText()).describe("The new columns' names."),
  },
  effect({ cell, compute }, { separator, to }) {
    const parts = compute(sql`string_split(${cell}, ${separator})`);
    return to.map((into, index) => {
      const part =
        index < to.length - 1
          ? sql`${parts}[${index + 1}]`
          : sql`array_to_string(${parts}[${index + 1}:], ${separator})`;
      return { value: sql`nullif(${part}, '')`, into, type: 'STRING' };
    });
  },
});
