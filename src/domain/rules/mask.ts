import { count } from '../params.ts';
import { sql } from '../sql.ts';
import { defineRule } from './define-rule.ts';

export const mask = defineRule({
  name: 'MASK',
  description: 'Replaces characters with `*`. The unmasked values are also withheld from rejected rows and samples.',
  example: { column: 'card', keepLast: 4 },
  params: {
    keepFirst: count().default(0).describe('How many characters stay at the start.'),
    keepLast: count()
      .default(0)
      .describe('How many characters stay at the end. A value no longer than what would stay is masked whole.'),
  },
  effect({ cell }, { keepFirst, keepLast }) {
    const hidden = sql`(length(${cell}) - ${keepFirst + keepLast})`;
    return {
      value: sql`CASE WHEN ${hidden} > 0 THEN left(${cell}, ${keepFirst}) || repeat('*', ${hidden}) || right(${cell}, ${keepLast})
        ELSE repeat('*', length(${cell})) END`,
      type: 'STRING',
      masks: true,
    };
  },
});
