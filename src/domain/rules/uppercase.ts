import { upperCase } from '../values/text.ts';
import { defineRule } from './define-rule.ts';

export const uppercase = defineRule({
  name: 'UPPERCASE',
  description: 'Writes every letter in upper case.',
  example: { column: 'country' },
  params: {},
  effect: ({ cell }) => ({ value: upperCase(cell) }),
});
