import { sql } from '../sql.ts';
import { lowerCase } from '../values/text.ts';
import { defineRule } from './define-rule.ts';

// A word, with a short ending such as 's or 'll; or what stands between words.
const PIECE = String.raw`[\pL\pM\pN]+(?:['’](?:[sStTdDmM]|[lL]{2}|[rRvV][eE])\b)?|[^\pL\pM\pN]+`;

export const titleCase = defineRule({
  name: 'TITLE_CASE',
  description: "Starts each word with a capital and writes the rest in lower case: `Jean-Luc O'Neil's`.",
  example: { column: 'city' },
  params: {},
  effect: ({ cell, compute }) => ({
    value: sql`array_to_string(list_transform(regexp_extract_all(${compute(lowerCase(cell))}, ${PIECE}),
      lambda word: upper(word[1]) || word[2:]), '')`,
  }),
});
