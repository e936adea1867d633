import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/domain/limits.ts';
import { InputFile } from '../../../src/formats/input-file.ts';
import { spoolLines } from '../../../src/formats/json/lines.ts';
import { surveyLines } from '../../../src/formats/json/survey.ts';
import { duckdb, rowsOf } from '../../support/engine.ts';

/** Checks that the two paths agree, and returns whether there was a fast one. */
async function isFast(text) {
  await using session = await duckdb.session();
  await using file = await InputFile.open(session, Readable.from([text]), 'in.jsonl');
  const plain = async ({ table, notes }) => ({ ...table, relation: await rowsOf(session, table), notes });
  const fast = await surveyLines(file, DEFAULT_LIMITS);
  if (fast) expect(await plain(fast)).toEqual(await plain(await spoolLines(file, DEFAULT_LIMITS)));
  return fast !== undefined;
}

test.each([
  ['a late key', '{"a":1}\n{"a":2,"b":"x"}\n', true],
  ['an omitted key', '{"a":1,"c":3}\n{"a":1,"b":2,"c":3}\n{"b":2}', true],
  ['nesting, arrays and spaces', '{"o": null}\r\n\r\n{"o": {"x": [1, "é"], "y": 0.5}}\r\n', true],
  ['names that DuckDB knows', '{"c1":1,"c0":2,"filename":"f","records":{"records":1},"json":3}\n', true],
  ['a key named json alone', '{"json":"x"}\n', true],
  ['keys that differ by case', '{"a":1}\n{"A":2}\n', false],
  ['a repeated key', '{"a":1}\n{"a":1,"a":2}\n', false],
  ['a trailing zero', '{"a":1.5}\n{"a":1.10}\n', false],
  ['a late string among numbers', '{"a":1}\n{"a":"1"}\n', false],
  ['a trailing comma', '{"a":1}\n{"a":1,}\n', false],
])('%s', async (_, text, expected) => {
  expect(await isFast(text)).toBe(expected);
});

const number = fc.stringMatching(/^-?(0|[1-9]\d{0,21})(\.0{0,5}\d{1,12})?$/);
const short = fc.stringMatching(/^-?(0|[1-9]\d{0,6})\.0{0,3}\d{0,4}[1-9]$/);
const string = fc.string({
  unit: fc.oneof(fc.constantFrom(...'a "\\\n\0\uFEFF'), fc.string({ unit: 'binary', maxLength: 1 })),
});
const quoted = string.map((text) => JSON.stringify(text));
const array = fc
  .array(fc.oneof(short, fc.constantFrom('"é"', 'null', '"\\u00e9"')))
  .map((items) => `[${items.join()}]`);
const key = fc.oneof(
  fc.constantFrom(...'aAbéÉ1', 'a.b', "it's", '"', ' a', '*', '__proto__'),
  fc.string({ minLength: 1 }),
);

/** Each is an arbitrary for the values of one key. */
const { object } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(number, short, quoted, array, fc.constantFrom('true', 'false')),
    tie('object'),
  ),
  object: fc
    .array(fc.tuple(key, tie('value')), { minLength: 1, maxLength: 3 })
    .map((members) =>
      fc
        .tuple(...members.map(([name, value]) => fc.option(value).map((text) => `${JSON.stringify(name)}:${text}`)))
        .map((texts) => `{${texts.join()}}`),
    ),
}));

test('both paths give the same table', async () => {
  let fastFiles = 0;
  await fc.assert(
    fc.asyncProperty(
      object.chain((record) => fc.array(record, { minLength: 1, maxLength: 3 })),
      async (lines) => {
        fastFiles += Number(await isFast(lines.join('\n')));
      },
    ),
    { seed: 4, numRuns: 200 },
  );
  expect(fastFiles).toBeGreaterThan(40);
});

test('DuckDB keeps the digits of every decimal that the survey lets through', async () => {
  const decimals = fc.sample(short, { seed: 4, numRuns: 5000 });
  const edges = ['0.0001', '-0.0', '0.0', '99999999999999.9', '10000000000000.0', '0.99999999999999'];
  const lines = [...decimals.filter((text) => !/^-?0\.0000/.test(text)), ...edges].map((text) => `{"a":${text}}`);
  expect(await isFast(lines.join('\n'))).toBe(true);
});
