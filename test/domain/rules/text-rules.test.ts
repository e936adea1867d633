import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyRule } from '../../support/engine.ts';

const many = Object.fromEntries(Array.from({ length: 500 }, (_, i) => [`key ${i}`, `target ${i}`]));

test.each([
  ['UPPERCASE spells out what has no capital', { type: 'UPPERCASE' }, [['straße ﬁn', 'STRASSE FIN']]],
  [
    'REPLACE leaves the rest as written',
    { type: 'REPLACE', find: '-', replace: ' ' },
    [['\uFA19-e\u0301', '\uFA19 e\u0301']],
  ],
  [
    'REGEX keeps the ends of a range',
    { type: 'REGEX', pattern: '[\uF900-\uFAFF\u0958-\u095F]|e\u0301', replacement: '' },
    [['한국 é', '한국 ']],
  ],
  ['MAP_VALUES finds ß as ss', { type: 'MAP_VALUES', mappings: { Straße: 's' }, ignoreCase: true }, [['STRASSE', 's']]],
  [
    'TRIM takes every kind of white space',
    { type: 'TRIM' },
    [
      [' oak  ', 'oak'],
      ['\t\u00A0oak\r\n', 'oak'],
      ['\uFEFF\u200B oak\u3000\u2060', 'oak'],
      ['\u0085a\u2028', 'a'],
      ['a  b', 'a  b'],
      [' a\nb ', 'a\nb'],
    ],
  ],
  [
    'TRIM leaves null when nothing is left',
    { type: 'TRIM' },
    [
      [' \t', null],
      ['', null],
      ['\u200B', null],
      [null, null],
    ],
  ],
  [
    'TRIM collapses runs, but keeps a joiner',
    { type: 'TRIM', collapse: true },
    [
      [' a \t\u200B b\u00A0c ', 'a b c'],
      ['👩\u200D💻', '👩\u200D💻'],
    ],
  ],
  [
    'UPPERCASE',
    { type: 'UPPERCASE' },
    [
      ['émile 1', 'ÉMILE 1'],
      [null, null],
    ],
  ],
  [
    'LOWERCASE knows the final sigma',
    { type: 'LOWERCASE' },
    [
      ['ÅSA', 'åsa'],
      ['ΟΔΟΣ ΣΟΦΙΑΣ', 'οδος σοφιας'],
      ['Σ', 'σ'],
    ],
  ],
  [
    'REPLACE is literal',
    { type: 'REPLACE', find: '.*', replace: "$1\\'" },
    [
      ['a.*b.*', "a$1\\'b$1\\'"],
      ['ab', 'ab'],
      [null, null],
    ],
  ],
  [
    'REPLACE ignores composition, and keeps that of other values',
    { type: 'REPLACE', find: 'é', replace: 'e' },
    [
      ['cafe\u0301', 'cafe'],
      ['o\u0308', 'o\u0308'],
    ],
  ],
  ['REPLACE can take out a NUL', { type: 'REPLACE', find: '\0', replace: '' }, [['é\0b', 'éb']]],
  [
    'REGEX with groups',
    { type: 'REGEX', pattern: '(\\w+) (\\w+)', replacement: '$2, $1' },
    [
      ['Ana Eze', 'Eze, Ana'],
      [null, null],
    ],
  ],
  [
    'REGEX with dollars and backslashes',
    { type: 'REGEX', pattern: '(\\d)', replacement: '$$$1\\1\\n$x$' },
    [['a5', 'a$5\\1\\n$x$']],
  ],
  [
    'REGEX takes every match',
    { type: 'REGEX', pattern: '[^0-9]', replacement: '' },
    [
      ['(02) 555-01', '0255501'],
      ['none', ''],
      ['é\u00001', '1'],
    ],
  ],
  [
    'REGEX ignores composition',
    { type: 'REGEX', pattern: '[é]', replacement: '-' },
    [
      ['e\u0301e', '-e'],
      ['o\u0308', 'o\u0308'],
    ],
  ],
  [
    'MAP_VALUES maps once',
    { type: 'MAP_VALUES', mappings: { a: 'b', b: 'c', '': 'empty', x: null } },
    [
      ['a', 'b'],
      ['A', 'A'],
      ['', 'empty'],
      ['x', null],
      [null, null],
      ['toString', 'toString'],
    ],
  ],
  [
    'MAP_VALUES with only null targets',
    { type: 'MAP_VALUES', mappings: { 'n/a': null } },
    [
      ['n/a', null],
      ['a', 'a'],
    ],
  ],
  [
    'MAP_VALUES in any case and composition',
    { type: 'MAP_VALUES', mappings: { Café: 'c', ΟΔΟΣ: 'o' }, ignoreCase: true },
    [
      ['CAFE\u0301', 'c'],
      ['οδος', 'o'],
      ['Tea', 'Tea'],
    ],
  ],
  [
    'MAP_VALUES with a long table',
    { type: 'MAP_VALUES', mappings: many },
    [
      ['key 0', 'target 0'],
      ['key 255', 'target 255'],
      ['key 499', 'target 499'],
      ['KEY 1', 'KEY 1'],
      [null, null],
    ],
  ],
  [
    'MAP_VALUES with the key __proto__',
    { type: 'MAP_VALUES', mappings: JSON.parse('{"__proto__": "p"}') },
    [['__proto__', 'p']],
  ],
  [
    'MAP_VALUES from another column',
    { type: 'MAP_VALUES', from: 'place', mappings: { 0: 'first', 2: 'third' } },
    [
      ['a', 'first'],
      ['b', 'b'],
      [null, 'third'],
    ],
  ],
  [
    'DEFAULT_VALUE',
    { type: 'DEFAULT_VALUE', defaultValue: 0 },
    [
      [null, '0'],
      ['', '0'],
      ['\u00A0\t', '0'],
      [' a', ' a'],
      ['~', '~'],
    ],
  ],
])('%s', async (_, rule, pairs) => {
  expect(
    await applyRule(
      rule,
      pairs.map(([from]) => from),
    ),
  ).toEqual(pairs.map(([, to]) => to));
});

test('TRIM agrees with a plain pattern on any text', async () => {
  const unit = fc.constantFrom(...' \t\n\u00A0\u200B\uFEFF\u3000\u0301aé𠮷\0');
  const values = fc.sample(fc.string({ unit, maxLength: 6 }), { seed: 1, numRuns: 2000 });
  const expected = values.map((value) => value.replaceAll(/^[\s\u200B]+|[\s\u200B]+$/g, '') || null);
  expect(await applyRule({ type: 'TRIM' }, values)).toEqual(expected);
});

test.each(['[^0-9]', '\\D+', '[\\s().-]', '[^a-z ]+', '[(-.]', '\\W', '[\\d-]'])(
  'deleting %s by the short way agrees with the pattern alone',
  async (pattern) => {
    const values = fc.sample(fc.string({ unit: fc.constantFrom(...' -().,+*/a1é\t') }), { seed: 9, numRuns: 300 });
    const deleting = (given) => applyRule({ type: 'REGEX', pattern: given, replacement: '' }, values);
    expect(await deleting(pattern)).toEqual(await deleting(`(?:${pattern})`));
  },
);
