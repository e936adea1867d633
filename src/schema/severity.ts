import { builder } from './builder.ts';

export const SeverityEnum = builder.enumType('Severity', {
  description: 'What a failed check means for a row, and for the score.',
  values: {
    ERROR: { description: 'Rejects the row. A failed result costs 20 points.' },
    WARNING: { description: 'Keeps the row. A failed result costs 5 points.' },
    INFO: { description: 'Keeps the row, and costs nothing.' },
  },
});
