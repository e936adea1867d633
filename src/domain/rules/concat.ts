import { columnName, filledText, oneOrMore, text } from '../params.ts';
import { list, sql } from '../sql.ts';
import { defineRule } from './define-rule.ts';

export const concat = defineRule({
  name: 'CONCAT',
  description: 'Joins the values of several columns, skipping nulls. If all are null, so is the result.',
  example: { column: 'first', with: ['middle', 'last'], to: 'fullName' },
  params: {
    with: oneOrMore(columnName()).describe("The columns that follow the rule's own."),
    separator: text().default(' ').describe('What stands between two values.'),
    to: filledText().optional().describe("A new column for the result. By default it replaces the rule's own."),
  },
  otherColumns: (params) => params.with,
  effect(scope, params) {
    const values = list([scope.cell, ...params.with.map((name) => scope.read(name))]);
    return {
      value: sql`CASE WHEN coalesce(${values}) IS NOT NULL THEN concat_ws(${params.separator}, ${values}) END`,
      into: params.to,
      type: 'STRING',
    };
  },
});
