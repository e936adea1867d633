import { describe, expect, test } from 'vitest';
import { run } from '../../support/engine.ts';

const coded = (code, message) => ({ code, message: expect.stringMatching(message) });

describe('columns', () => {
  const upper = (column, more) => ({ rules: [{ type: 'UPPERCASE', column, ...more }] });

  test('an exact name wins over a loose one', async () => {
    expect((await run(upper('ID'), ['id', 'ID'], [['a', 'b']])).clean).toEqual([['a', 'B']]);
  });

  test('case, outer spaces and composition are ignored', async () => {
    expect((await run(upper(' CAFE\u0301 '), ['café'], [['a']])).report.rules).toMatchObject([
      { name: 'uppercase: CAFE\u0301 ', column: 'café', changedCells: 1 },
    ]);
  });

  test('a name that fits two columns is refused', async () => {
    await expect(run(upper('Id'), ['id', 'ID'], [])).rejects.toMatchObject(
      coded('UNKNOWN_COLUMN', /any of "id", "ID"/),
    );
  });

  test('an unknown name gets the nearest, and its place', async () => {
    await expect(run(upper('emial'), ['n', 'email'], [])).rejects.toMatchObject(
      coded('UNKNOWN_COLUMN', /"emial".*rules\[0\]\.column.*nearest is "email"/),
    );
  });

  test('the report names what was skipped as optional', async () => {
    const recipe = {
      rules: [{ type: 'MAP_VALUES', column: 'a', from: 'zip', mappings: { 1: 'x' }, optional: true }],
      checks: [{ type: 'UNIQUE', columns: ['a', 'b'], optional: true }],
    };
    const { report } = await run(recipe, ['a'], [['1']]);
    expect(report.skipped).toEqual([
      { name: 'map-values:a', type: 'MAP_VALUES', column: 'zip' },
      { name: 'unique:b', type: 'UNIQUE', column: 'b' },
    ]);
    expect(report.results).toEqual([]);
  });

  test('an alias renames the clean column, and rejected rows keep the name as read', async () => {
    const recipe = {
      columns: { gender: ['Sex', 'M/F'], absent: 'gone' },
      checks: [{ type: 'NOT_NULL', column: 'gender' }],
    };
    const { header, rejectedHeader, report } = await run(recipe, ['SEX'], [[null]]);
    expect([header, rejectedHeader]).toEqual([['gender'], ['SEX', '_row', '_reasons']]);
    expect(report.read.notes).toEqual(['The column "SEX" is read as "gender".']);
  });

  test('an alias gives way to the real name, and two aliases at once are refused', async () => {
    const recipe = { columns: { gender: ['Sex', 'M/F'] } };
    expect((await run(recipe, ['Sex', 'Gender'], [])).header).toEqual(['Sex', 'gender']);
    await expect(run(recipe, ['Sex', 'M/F'], [])).rejects.toMatchObject(coded('UNKNOWN_COLUMN', /"Sex", "M\/F"/));
  });

  test("a user's own _row gives way in rejected rows", async () => {
    expect((await run({}, ['_row'], [])).rejectedHeader).toEqual(['_row_2', '_row', '_reasons']);
  });
});

describe('names', () => {
  test('a repeat gets a number, and a named check on every column gets the column', async () => {
    const checks = [
      { type: 'NOT_NULL', column: 'a' },
      { type: 'NOT_NULL', column: '*' },
      { type: 'NOT_EMPTY', column: '*', name: 'filled' },
      { type: 'UNIQUE', column: 'a', name: 'key' },
    ];
    const { results } = await run({ checks }, ['a', 'b'], [['1', '2']]);
    expect(Object.keys(results)).toEqual(['not-null:a', 'not-null:a_2', 'not-null:b', 'filled:a', 'filled:b', 'key']);
  });
});

describe('rules that change the columns', () => {
  test('a rule on every column reads the others as they were', async () => {
    const rules = [{ type: 'MAP_VALUES', column: '*', from: 'k', mappings: { x: null } }];
    expect((await run({ rules }, ['a', 'k', 'z'], [['1', 'x', '1']])).clean).toEqual([[null, null, null]]);
  });

  test('a name that an earlier rule took away is explained', async () => {
    const recipe = { rules: [{ type: 'RENAME', column: 'a', to: 'b' }], checks: [{ type: 'NOT_NULL', column: 'a' }] };
    await expect(run(recipe, ['a'], [])).rejects.toMatchObject(coded('UNKNOWN_COLUMN', /renamed to "b" by rules\[0\]/));
  });

  test('later rules and checks see the new columns', async () => {
    const recipe = {
      rules: [
        { type: 'COPY', column: 'a', to: 'b' },
        { type: 'RENAME', column: 'a', to: 'c' },
        { type: 'UPPERCASE', column: 'b' },
      ],
      checks: [{ type: 'MAX_LENGTH', column: 'b', length: 1 }],
    };
    expect(await run(recipe, ['a'], [['x'], ['yy']])).toMatchObject({
      header: ['c', 'b'],
      clean: [['x', 'X']],
      rejected: [['yy', '2', 'max-length:b']],
    });
  });

  test.each([
    [{ type: 'RENAME', column: 'a', to: 'b' }, /already has/],
    [{ type: 'COPY', column: 'a', to: 'b' }, /already has/],
    [{ type: 'DROP', column: '*' }, /last column/],
  ])('refuses %j', async (rule, message) => {
    await expect(run({ rules: [rule] }, ['a', 'b'], [])).rejects.toMatchObject(coded('INVALID_RECIPE', message));
  });

  test('a dropped column, and its copy, show nowhere in the report or the rejected rows', async () => {
    const recipe = {
      rules: [
        { type: 'COPY', column: 'pin', to: 'copy' },
        { type: 'DATE_FORMAT', column: 'pin' },
        { type: 'DROP', column: 'pin' },
      ],
      checks: [
        { type: 'MAX_LENGTH', column: 'copy', length: 1 },
        { type: 'UNIQUE', columns: ['*'] },
      ],
    };
    const rows = [
      ['1', 'secret', null, null],
      ['1', 'secret', null, null],
      [null, null, 'malformed-row', '2,secret,x'],
    ];
    const { report, rejected } = await run(recipe, ['id', 'pin'], rows, { hasFaults: true });
    expect(report.failedChecks).toBe(4);
    expect(JSON.stringify([report, rejected])).not.toContain('secret');
    expect(rejected[0].slice(0, 2)).toEqual(['1', null]);
  });
});

describe('many rules on one column', () => {
  test('60 run in order, and each is counted', async () => {
    const cycle = (i) => [
      { type: 'REGEX', pattern: '^', replacement: ' ' },
      { type: 'TRIM' },
      { type: 'DATE_FORMAT', sourceFormat: 'dd.MM.yyyy', targetFormat: 'MM/dd/yyyy' },
      { type: 'MAP_VALUES', mappings: { [`01/${10 + i}/2024`]: `01/${11 + i}/2024` } },
      { type: 'DATE_FORMAT', sourceFormat: 'MM/dd/yyyy', targetFormat: 'dd-MM-yyyy' },
      { type: 'REPLACE', find: '-', replace: '.' },
    ];
    const rules = Array.from({ length: 10 }, (_, i) => cycle(i))
      .flat()
      .map((rule) => ({ ...rule, column: 'v' }));
    const { clean, report } = await run(
      { rules, checks: [{ type: 'UNIQUE', column: 'v' }] },
      ['v'],
      [['10.01.2024'], [null]],
    );
    expect(clean).toEqual([['20.01.2024'], [null]]);
    expect(report.rules.map(({ changedCells }) => changedCells)).toEqual(Array(60).fill(1));
  });

  test('far too many are refused by name', async () => {
    const rules = Array.from({ length: 1000 }, () => ({ type: 'TRIM', column: 'v' }));
    await expect(run({ rules }, ['v'], [])).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  });

  test('a rejected value is shown as the rule met it, and is not also a null', async () => {
    const recipe = {
      rules: [
        { type: 'TRIM', column: 'v' },
        { type: 'DATE_FORMAT', column: 'v', maxFailRatePct: 100 },
        { type: 'UPPERCASE', column: 'v' },
      ],
      checks: [{ type: 'NOT_NULL', column: 'v' }],
    };
    const { rejected, results } = await run(recipe, ['v'], [[' soon']]);
    expect(rejected).toEqual([[' soon', '1', 'date-format:v']]);
    expect(results['date-format:v']).toMatchObject({
      severity: 'ERROR',
      passed: true,
      samples: [{ row: 1, value: 'soon' }],
    });
  });
});
