import { expect, test } from 'vitest';
import { run } from '../../support/engine.ts';

test('CONCAT skips nulls, and gives null for nothing', async () => {
  const rules = [
    { type: 'CONCAT', column: 'a', with: ['b', 'c'], to: 'all' },
    { type: 'CONCAT', column: 'a', with: 'c', separator: '' },
  ];
  expect(
    (
      await run(
        { rules },
        ['a', 'b', 'c'],
        [
          ['x', null, 'z'],
          [null, null, null],
        ],
      )
    ).clean,
  ).toEqual([
    ['xz', null, 'z', 'x z'],
    [null, null, null, null],
  ]);
});

test('SPLIT loses nothing', async () => {
  const { header, clean } = await run(
    { rules: [{ type: 'SPLIT', column: 'v', separator: ', ', to: ['a', 'b'] }] },
    ['v'],
    [['x, y, z'], ['x'], [null]],
  );
  expect(header).toEqual(['v', 'a', 'b']);
  expect(clean.map(([, ...parts]) => parts)).toEqual([
    ['x', 'y, z'],
    ['x', null],
    [null, null],
  ]);
});

test('MASK withholds what came from the unmasked values, and not what comes after', async () => {
  const recipe = {
    rules: [
      { type: 'COPY', column: 'card', to: 'before' },
      { type: 'MASK', column: 'card', keepLast: 1 },
      { type: 'COPY', column: 'card', to: 'after' },
    ],
    checks: [{ type: 'MAX_LENGTH', column: '*', length: 2 }],
  };
  const { report, rejected, results } = await run(
    recipe,
    ['id', 'card'],
    [
      ['1', 'secret', null, null],
      [null, null, 'malformed-row', '2,secret,x'],
    ],
    { hasFaults: true },
  );
  expect(JSON.stringify([report, rejected])).not.toContain('secret');
  expect(rejected[0].slice(0, 2)).toEqual(['1', null]);
  expect(results['max-length:after'].samples).toEqual([{ row: 1, value: '*****t' }]);
});

test('a secret that is joined to a masked column stays withheld in copies of it', async () => {
  const rules = [
    { type: 'MASK', column: 'card' },
    { type: 'CONCAT', column: 'card', with: 'pin' },
    { type: 'COPY', column: 'card', to: 'both' },
    { type: 'DROP', column: 'pin' },
  ];
  const checks = [{ type: 'MAX_LENGTH', column: 'both', length: 2 }];
  const { report } = await run({ rules, checks }, ['card', 'pin'], [['4111', 'secret']]);
  expect(report.rejectedRows).toBe(1);
  expect(JSON.stringify(report)).not.toContain('secret');
});
