import { decimal } from '../params.ts';
import { anyOf, sql, type Sql } from '../sql.ts';
import { approximate, isLess, isNumber } from '../values/numbers.ts';
import { boundsProblem, describeBounds } from './bounds.ts';
import { defineCheck } from './define-check.ts';

const bound = (text: string): [Sql, Sql] => [sql`${text}`, approximate(sql`${text}`)];

export const numericRange = defineCheck({
  name: 'NUMERIC_RANGE',
  description: 'Requires a number within bounds, compared exactly.',
  example: { column: 'age', min: 0, max: 150 },
  params: {
    min: decimal().optional().describe('The lowest number that passes.'),
    max: decimal().optional().describe('The highest number that passes.'),
  },
  problem: boundsProblem,
  scope: 'ROW',
  fails({ cell, compute }, { min, max }) {
    const number: [Sql, Sql] = [cell, compute(approximate(cell))];
    const outside = [...(min ? [isLess(number, bound(min))] : []), ...(max ? [isLess(bound(max), number)] : [])];
    return sql`CASE WHEN ${isNumber(cell)} THEN ${anyOf(outside)} ELSE true END`;
  },
  failure: (bounds) => `a value that is not a number ${bounds.min && bounds.max ? '' : 'of '}${describeBounds(bounds)}`,
});
