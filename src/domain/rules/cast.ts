import { choice } from '../params.ts';
import { converted, CONVERTIBLE_TYPES, TYPE_WORDS } from '../values/convert.ts';
import { defineRule, lostValue } from './define-rule.ts';

export const cast = defineRule({
  name: 'CAST',
  description: 'Declares the type that a column is written as, in JSON, Excel and Parquet. It never rounds.',
  example: { column: 'age', to: 'INTEGER' },
  params: {
    to: choice(CONVERTIBLE_TYPES).describe(
      'The type. Booleans are true/false, yes/no, y/n or 1/0, and dates ISO 8601.',
    ),
  },
  effect: ({ cell, compute }, { to }) => ({ value: converted(cell, to, compute), failed: lostValue(cell), type: to }),
  failure: ({ to }) => `a value that is not ${TYPE_WORDS[to]}`,
});
