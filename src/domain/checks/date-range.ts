import { z } from 'zod';
import { readIso } from '../dates/iso-date.ts';
import { text } from '../params.ts';
import { anyOf, sql } from '../sql.ts';
import { defineCheck } from './define-check.ts';

const isDay = (bound: string) => z.iso.date().safeParse(bound).success;
const isBound = (bound: string) =>
  isDay(bound) || (z.iso.datetime({ local: true }).safeParse(bound.replace(' ', 'T')).success && !bound.endsWith('Z'));

const bound = () =>
  text(
    z.string().refine(isBound, 'must be a date such as 2024-03-15, or a time such as 2024-03-15T10:30 with no zone'),
  ).optional();

/** Text that sorts as the bound does. */
const moment = (given: string, timeOfDay: string) => (isDay(given) ? `${given}T${timeOfDay}` : given.replace(' ', 'T'));

export const dateRange = defineCheck({
  name: 'DATE_RANGE',
  description:
    'Requires an ISO 8601 date or time within bounds. Times are compared as written, with no change of zone.',
  example: { column: 'dob', min: '1900-01-01', max: '2030-12-31' },
  params: {
    min: bound().describe('The earliest that passes.'),
    max: bound().describe('The latest that passes. A date covers its whole day.'),
  },
  problem({ min, max }) {
    if (min === undefined && max === undefined) return { param: 'min', message: 'or max must be given' };
    return min && max && moment(min, '00:00') > moment(max, '24:00')
      ? { param: 'min', message: 'must not be after max' }
      : undefined;
  },
  scope: 'ROW',
  fails({ cell, compute }, { min, max }) {
    const time = compute(readIso(cell, compute).time);
    const isLate = (last: string) =>
      isDay(last) ? sql`${time}::DATE > ${last}::DATE` : sql`${time} > ${last}::TIMESTAMP`;
    return anyOf([
      sql`${time} IS NULL`,
      ...(min ? [sql`${time} < ${min}::TIMESTAMP`] : []),
      ...(max ? [isLate(max)] : []),
    ]);
  },
  failure: ({ min, max }) => `a value that is not a date${min ? ` from ${min}` : ''}${max ? ` up to ${max}` : ''}`,
});
