import { isBlank } from '../values/text.ts';
import { defineCheck } from './define-check.ts';

export const notEmpty = defineCheck({
  name: 'NOT_EMPTY',
  description: 'Requires a value that is more than white space.',
  example: { column: 'name' },
  params: {},
  rateName: 'maxNullRatePct',
  scope: 'ROW',
  failsNull: true,
  fails: ({ cell }) => isBlank(cell),
  failure: () => 'no value, or a blank one',
});
