import { sql } from '../sql.ts';
import { defineRule } from './define-rule.ts';

export const lowercase = defineRule({
  name: 'LOWERCASE',
  description: 'Writes every letter in lower case.',
  example: { column: 'email' },
  params: {},
  // DuckDB goes letter by letter, and so misses that a Greek word ends in another sigma.
  effect: ({ cell }) => ({
    value: sql`lower(CASE WHEN contains(${cell}, 'Σ')
      THEN regexp_replace(${cell}, '(\pL\pM*)Σ($|[^\pL\pM])', '\1ς\2', 'g') ELSE ${cell} END)`,
  }),
});
