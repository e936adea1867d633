import { instant } from '../dates/instant.ts';
import { choice, columnName } from '../params.ts';
import { sql, type Sql } from '../sql.ts';
import { approximate, isLess, isNumber } from '../values/numbers.ts';
import { composed } from '../values/text.ts';
import { quoted } from '../wording.ts';
import { defineCheck } from './define-check.ts';

const RELATIONS = {
  EQUAL: { words: 'equal to', operator: sql`=` },
  NOT_EQUAL: { words: 'different from', operator: sql`<>` },
  LESS: { words: 'less than', operator: sql`<` },
  AT_MOST: { words: 'at most', operator: sql`<=` },
  GREATER: { words: 'greater than', operator: sql`>` },
  AT_LEAST: { words: 'at least', operator: sql`>=` },
};
type Relation = keyof typeof RELATIONS;

const SIGNS: Record<string, Relation> = {
  '=': 'EQUAL',
  '!=': 'NOT_EQUAL',
  '<': 'LESS',
  '<=': 'AT_MOST',
  '>': 'GREATER',
  '>=': 'AT_LEAST',
};

export const compare = defineCheck({
  name: 'COMPARE',
  description:
    'Compares two columns: as numbers, exactly, or as ISO 8601 dates. Other text can only be equal or not. A null in either passes.',
  example: { column: 'start', is: 'AT_MOST', than: 'end' },
  params: {
    is: choice(Object.keys(RELATIONS) as Relation[], SIGNS).describe(
      'How the value must relate to the other. Signs such as `<=` work too.',
    ),
    than: columnName().describe('The other column.'),
  },
  otherColumns: ({ than }) => [than],
  scope: 'ROW',
  fails(scope, { is, than }) {
    const { cell, compute } = scope;
    const other = scope.read(than);
    const { operator } = RELATIONS[is];
    const [own, others] = [cell, other].map((value): [Sql, Sql] => [value, compute(approximate(value))]) as [
      [Sql, Sql],
      [Sql, Sql],
    ];
    const order = sql`CASE WHEN ${isLess(own, others)} THEN -1 WHEN ${isLess(others, own)} THEN 1 ELSE 0 END`;
    const asText = is === 'EQUAL' || is === 'NOT_EQUAL' ? sql`${composed(cell)} ${operator} ${composed(other)}` : false;
    return sql`${other} IS NOT NULL AND NOT CASE WHEN ${isNumber(cell)} AND ${isNumber(other)} THEN ${order} ${operator} 0
      ELSE coalesce(${instant(cell, compute)} ${operator} ${instant(other, compute)}, ${asText}) END`;
  },
  failure: ({ is, than }) => `a value that is not ${RELATIONS[is].words} that of ${quoted(than)}`,
});
