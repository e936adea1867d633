import fc from 'fast-check';
import { expect, test } from 'vitest';
import { failing } from '../../support/engine.ts';

const codes = Array.from({ length: 300 }, (_, i) => `c${i}`);

test.each([
  ['NOT_NULL', { type: 'NOT_NULL' }, ['a', '', ' '], [null]],
  ['NOT_EMPTY', { type: 'NOT_EMPTY' }, ['0', ' a', 'é'], [null, '', '\t\u00A0', '\u200B']],
  [
    'REGEX_MATCH needs the whole value',
    { type: 'REGEX_MATCH', pattern: 'red|caf[é]' },
    ['red', 'cafe\u0301', null],
    ['reddish', 'red\n', ''],
  ],
  [
    'ALLOWED_VALUES',
    { type: 'ALLOWED_VALUES', values: ["men's", 'cafe\u0301', 1] },
    ["men's", 'café', '1', null],
    ["MEN'S", '1.0', 'café\0x'],
  ],
  [
    'ALLOWED_VALUES in any case',
    { type: 'ALLOWED_VALUES', values: ['Köln', 'KÖLN'], ignoreCase: true },
    ['köln'],
    ['koln'],
  ],
  [
    'ALLOWED_VALUES with a long list',
    { type: 'ALLOWED_VALUES', values: codes },
    ['c0', 'c299', null],
    ['c300', 'C0', ' c0'],
  ],
  [
    'NUMERIC_RANGE',
    { type: 'NUMERIC_RANGE', min: 0, max: 150 },
    ['0', '-0.0', '+150.00', '1.5e2', '.5', '5.', '007', '1e-999', null],
    ['-1e-999', '150.0000000000000001', '1e999', 'nan', 'Infinity', '1_0', '0x10', '1,5', ' 5', '', '.', '٣'],
  ],
  [
    'NUMERIC_RANGE with long bounds',
    { type: 'NUMERIC_RANGE', min: '-90000000000000000001.5', max: '90000000000000000001' },
    ['90000000000000000001', '-90000000000000000001.5', '-90000000000000000001.45'],
    ['90000000000000000002', '-90000000000000000001.55'],
  ],
  ['required', { type: 'MIN_LENGTH', length: 1, required: true }, ['a'], [null, '']],
  ['MIN_LENGTH counts code points', { type: 'MIN_LENGTH', length: 2 }, ['ab', null], ['𠮷']],
  ['MAX_LENGTH counts code points', { type: 'MAX_LENGTH', length: 2 }, ['a𠮷'], ['abc']],
])('%s', async (_, check, pass, fail) => {
  expect(await failing(check, [...pass, ...fail])).toEqual(fail);
});

test('NUMERIC_RANGE agrees with integer arithmetic on numbers closer than a double can tell', async () => {
  const bound = fc.bigInt({ min: -(10n ** 25n), max: 10n ** 25n });
  const steps = fc.array(fc.bigInt({ min: -50n, max: 50n }), { minLength: 30, maxLength: 30 });
  await fc.assert(
    fc.asyncProperty(bound, steps, async (min, offsets) => {
      // Thousandths, each spelt in one of two ways.
      const spell = (n, i) => (i % 2 ? `${n}e-3` : `${n}00E-5`);
      const values = offsets.map((offset, i) => spell(min + offset, i));
      expect(await failing({ type: 'NUMERIC_RANGE', min: `${min}e-3` }, values)).toEqual(
        values.filter((_, i) => offsets[i] < 0n),
      );
    }),
    { seed: 3, numRuns: 12 },
  );
});
