import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseRule } from '../../../src/domain/recipe/recipe.ts';
import { applyRule, REJECTED } from '../../support/engine.ts';

const TIME = "yyyy-MM-dd'T'HH:mm:ss";

test.each([
  [
    'one or two digits between separators',
    { sourceFormat: 'MM/dd/yyyy' },
    [
      ['03/15/1990', '1990-03-15'],
      ['3/5/1990', '1990-03-05'],
      [' 3/5/1990\t', '1990-03-05'],
      [null, null],
    ],
  ],
  [
    'no swap, no impossible day, no short year',
    { sourceFormat: 'MM/dd/yyyy' },
    ['15/03/1990', '02/29/2023', '09/08/55', '1/1/0000', '1/1/19900', 'infinity', 'epoch', ''].map((v) => [
      v,
      REJECTED,
    ]),
  ],
  [
    'packed digits need their full width',
    { sourceFormat: 'ddMMyyyy' },
    [
      ['05012024', '2024-01-05'],
      ['5012024', REJECTED],
      ['512024', REJECTED],
    ],
  ],
  [
    'a dot is only a dot',
    { sourceFormat: 'dd.MM.yyyy' },
    [
      ['02.04.2024', '2024-04-02'],
      ['02x04x2024', REJECTED],
    ],
  ],
  [
    'sources are tried in order',
    { sourceFormat: ['dd/MM/yyyy', 'MM/dd/yyyy'] },
    [
      ['01/02/2024', '2024-02-01'],
      ['12/31/2024', '2024-12-31'],
    ],
  ],
  [
    'names in any case',
    { sourceFormat: ['d MMM yyyy', 'EEEE, MMMM d, yyyy'], targetFormat: 'EEE d MMMM yy' },
    [
      ['7 MAR 2021', 'Sun 7 March 21'],
      ['Monday, may 3, 2021', 'Mon 3 May 21'],
      ['7 Mrz 2021', REJECTED],
      ['Friday, May 3, 2021', REJECTED],
    ],
  ],
  [
    'ISO 8601 is always read, at the time written',
    { sourceFormat: 'dd/MM/yyyy', targetFormat: TIME },
    [
      ['2024-01-05', '2024-01-05T00:00:00'],
      ['2024-01-05T23:30:00-10:00', '2024-01-05T23:30:00'],
      ['2024-01-05 07:08', '2024-01-05T07:08:00'],
      ['2024-12-31T23:59:59.9999999Z', '2024-12-31T23:59:59'],
      ['20240105', '2024-01-05T00:00:00'],
      ['20240105T101112Z', '2024-01-05T10:11:12'],
      ['2024-01-05T24:00:00', REJECTED],
      ['2024-02-30', REJECTED],
      ['2024-1-5', REJECTED],
      ['05012024', REJECTED],
    ],
  ],
  [
    'the century decides the leap day',
    { sourceFormat: 'dd/MM/yy', earliestYear: 1850 },
    [
      ['28/02/00', '1900-02-28'],
      ['29/02/00', REJECTED],
      ['1/1/50', '1850-01-01'],
      ['31/12/49', '1949-12-31'],
      ['1/1/1950', REJECTED],
    ],
  ],
  [
    'twelve-hour times',
    { sourceFormat: 'h:mm a', targetFormat: 'HH:mm' },
    [
      ['7:05 pm', '19:05'],
      ['12:00 AM', '00:00'],
      ['13:00 PM', REJECTED],
    ],
  ],
  [
    'fractions',
    { sourceFormat: 'HH:mm:ss.SS', targetFormat: 'H:m:s.SSS' },
    [
      ['01:02:03.45', '1:2:3.450'],
      ['01:02:03.4', REJECTED],
    ],
  ],
  [
    'offsets are carried over',
    { sourceFormat: 'dd/MM/yyyy HH:mm Z', targetFormat: 'HH:mmXXX X Z' },
    [
      ['05/01/2024 23:30 +0530', '23:30+05:30 +0530 +0530'],
      ['2024-01-05T01:00-08', '01:00-08:00 -08 -0800'],
      ['2024-01-05T01:00Z', '01:00Z Z +0000'],
      ['2024-01-05T01:00', REJECTED],
    ],
  ],
  [
    'literal text',
    { sourceFormat: 'yyyy年M月d日', targetFormat: "'day' d, ''yy 100'%'" },
    [['2024年3月9日', "day 9, '24 100%"]],
  ],
  [
    'the rarer forms of ISO 8601',
    { targetFormat: 'yyyy-MM-dd HH:mm:ss.S' },
    [
      ['2024-03-15T10Z', '2024-03-15 10:00:00.0'],
      ['20240315T101112.5Z', '2024-03-15 10:11:12.5'],
      ['2024-075', '2024-03-15 00:00:00.0'],
      ['2024-W11-5\t', '2024-03-15 00:00:00.0'],
      ['2023-366', REJECTED],
      ['2024-03', REJECTED],
      ['12051212', REJECTED],
      ['2024-0315', REJECTED],
    ],
  ],
  ['a month alone, where no day is needed', { targetFormat: 'MM/yyyy' }, [['2024-03', '03/2024']]],
  [
    '29 February with no year',
    { sourceFormat: 'dd/MM', targetFormat: 'MM-dd' },
    [
      ['29/02', '02-29'],
      ['30/02', REJECTED],
    ],
  ],
  [
    'a literal Z is not put on another zone',
    { targetFormat: "HH:mm'Z'" },
    [
      ['2020-01-01T10:00+00:00', '10:00Z'],
      ['2020-01-01T10:00+02:00', REJECTED],
    ],
  ],
  ['onError KEEP', { onError: 'KEEP' }, [['soon', 'soon']]],
  ['onError NULL', { onError: null }, [['soon', null]]],
  [
    'a fallback',
    { fallback: '1970-01-01' },
    [
      ['soon', '1970-01-01'],
      [null, null],
    ],
  ],
])('%s', async (_, params, pairs) => {
  expect(
    await applyRule(
      { type: 'DATE_FORMAT', ...params },
      pairs.map(([from]) => from),
    ),
  ).toEqual(pairs.map(([, to]) => to));
});

test.each([
  [{ targetFormat: 'YYYY-MM-DD' }, /write yyyy.*write dd/],
  [{ targetFormat: 'yyyy-mm-dd' }, /write MM for the month/],
  [{ targetFormat: 'HH:MM' }, /write mm for the minutes/],
  [{ targetFormat: 'yyyy-mm-dd HH:mm:ss' }, /write MM for the month/],
  [{ targetFormat: 'yyyyMMdd_HHMMss' }, /write mm for the minutes/],
  [{ targetFormat: 'HH:mm:SS' }, /write ss for the seconds/],
  [{ targetFormat: 'yyyy-MM-dd hh:mm' }, /write HH, or hh with a/],
  [{ sourceFormat: 'yyyy-MM-dd[ HH:mm]' }, /optional part/],
  [{ targetFormat: '%Y-%m-%d' }, /strftime/],
  [{ targetFormat: 'yyyy-MM-ddTHH' }, /"T".*single quotes/],
  [{ targetFormat: "yyyy 'at" }, /never closes/],
  [{ sourceFormat: 'MM/dd/yy' }, /earliestYear is needed/],
  [{ sourceFormat: 'MM/yyyy' }, /has no day/],
  [{ sourceFormat: 'yyyy-MM-dd hh:mm' }, /HH, or hh with a/],
  [{ sourceFormat: 'yyyy-MM-dd-dd' }, /the day twice/],
])('refuses %j', (params, message) => {
  expect(() => parseRule({ type: 'DATE_FORMAT', column: 'v', ...params })).toThrow(message);
});

test.each(['dd/MM/yyyy HH:mm:ss', 'MMM d yyyy h:mm:ss a', 'yyyyMMddHHmmss', 'd.M.yy H:m:s'])(
  'any time survives a trip through %s',
  async (format) => {
    const dates = fc.date({ min: new Date('1950-01-01'), max: new Date('2049-12-31'), noInvalidDate: true });
    const times = fc.sample(dates, { seed: 2, numRuns: 300 }).map((date) => date.toISOString().slice(0, 19));
    const written = await applyRule({ type: 'DATE_FORMAT', targetFormat: format }, times);
    expect(
      await applyRule({ type: 'DATE_FORMAT', sourceFormat: format, targetFormat: TIME, earliestYear: 1950 }, written),
    ).toEqual(times);
  },
);
