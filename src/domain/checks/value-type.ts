import { choice } from '../params.ts';
import { sql } from '../sql.ts';
import { converted, TYPE_WORDS } from '../values/convert.ts';
import { defineCheck } from './define-check.ts';

export const valueType = defineCheck({
  name: 'TYPE',
  description: 'Requires a value that CAST could convert to a type.',
  example: { column: 'age', is: 'INTEGER' },
  params: { is: choice(['INTEGER', 'DECIMAL', 'BOOLEAN', 'DATE', 'TIMESTAMP']).describe('The type.') },
  scope: 'ROW',
  fails: ({ cell, compute }, { is }) => sql`(${converted(cell, is, compute)}) IS NULL`,
  failure: ({ is }) => `a value that is not ${TYPE_WORDS[is]}`,
});
