import { flag } from '../params.ts';
import { sql } from '../sql.ts';
import { collapsed, trimmed } from '../values/text.ts';
import { defineRule } from './define-rule.ts';

export const trim = defineRule({
  name: 'TRIM',
  description: 'Removes white space of every kind from both ends. A value with nothing left becomes null.',
  example: { column: 'name', collapse: true },
  params: {
    collapse: flag().default(false).describe('Also make each run of white space inside the value one space.'),
  },
  effect({ cell, compute }, { collapse }) {
    const inner = compute(trimmed(cell, compute));
    return { value: sql`nullif(${collapse ? compute(collapsed(inner)) : inner}, '')` };
  },
});
