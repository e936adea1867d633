import { lowerCase } from '../values/text.ts';
import { defineRule } from './define-rule.ts';

export const lowercase = defineRule({
  name: 'LOWERCASE',
  description: 'Writes every letter in lower case.',
  example: { column: 'email' },
  params: {},
  effect: ({ cell }) => ({ value: lowerCase(cell) }),
});
