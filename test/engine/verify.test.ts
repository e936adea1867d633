import { expect, test } from 'vitest';
import { run } from '../support/engine.ts';

test.each([
  [
    { checks: [{ type: 'REGEX_MATCH', column: 'v', pattern: '(?=a)a' }] },
    /^checks\[0\]\.pattern cannot be used: .*RE2/,
  ],
  [
    { rules: [{ type: 'REGEX', column: 'v', pattern: '(a)\\1', replacement: '', active: false }] },
    /^rules\[0\]\.pattern/,
  ],
  [{ rules: [{ type: 'REGEX', column: 'v', pattern: '(a', replacement: '' }] }, /^rules\[0\]\.pattern/],
  [{ rules: [{ type: 'REGEX', column: 'v', pattern: 'a\\C', replacement: '' }] }, /^rules\[0\]\.pattern/],
  [{ rules: [{ type: 'REGEX', column: 'v', pattern: '(a)', replacement: '$2' }] }, /^rules\[0\]\.replacement.*\$\$/],
])('refuses %j', async (recipe, message) => {
  await expect(run(recipe, ['v'], [])).rejects.toMatchObject({
    code: 'INVALID_RECIPE',
    message: expect.stringMatching(message),
  });
});
