import type { CellValue } from 'exceljs';
import type { DeclaredType } from '../../../domain/table.ts';

export interface SheetCell {
  value: CellValue;
  /** Excel's number format. */
  format: string;
}

/** What is typed into a cell of this format stays text too, so that `007` can be mended. */
export const TEXT_FORMAT = '@';

// XML has no way to say most control characters, and reads a carriage return as a line feed. A workbook spells them
// as `_x000D_`, so an underscore that would start such an escape needs one itself. exceljs would drop a bare DEL.
const NEEDS_ESCAPE = /(?![\t\n\x80-\x9F])[\p{Cc}\uFFFE\uFFFF]|_(?=x[\dA-Fa-f]{1,4}[_\p{Cc}\uFFFE\uFFFF])/gu;
const escape = (character: string) => `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`;

// exceljs writes a plain string as a formula's result, whose outer spaces are not kept, or else holds every string
// in memory. Rich text of one run becomes an inline string.
export const textCell = (text: string): SheetCell => ({
  value: { richText: [{ text: text.replace(NEEDS_ESCAPE, escape) }] },
  format: TEXT_FORMAT,
});

const NUMBER = /^-?(0|[1-9]\d*)(?:\.(\d{1,30}))?([eE][+-]?\d{1,2})?$/;
const MOST_DIGITS = 15;

function numberCell(text: string): SheetCell | undefined {
  const [, whole, fraction = '', exponent] = NUMBER.exec(text) ?? [];
  const value = Number(text);
  if (whole === undefined || Object.is(value, -0)) return undefined;
  if ((whole + fraction).replace(/^0+/, '').length > MOST_DIGITS) return undefined;
  // The General format would show 1.10 as 1.1, and twelve digits as 1.23457E+11.
  return { value, format: exponent ? 'General' : fraction ? `0.${'0'.repeat(fraction.length)}` : '0' };
}

const MOMENT = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d:\d\d))?$/;
// Excel has no earlier year, and takes 1900 for a leap year, which other spreadsheets do not.
const FIRST_DAY = '1900-03-01';

/** A cell has no time zone, and fractions of a second do not survive in it. */
function dateCell(text: string): SheetCell | undefined {
  const [, day, time] = MOMENT.exec(text) ?? [];
  if (day === undefined || day < FIRST_DAY) return undefined;
  const iso = `${day}T${time ?? '00:00:00'}.000Z`;
  const value = new Date(iso);
  // JavaScript turns 31 February into a day in March.
  return value.toJSON() === iso ? { value, format: time ? 'yyyy-mm-dd hh:mm:ss' : 'yyyy-mm-dd' } : undefined;
}

const TYPED: Partial<Record<DeclaredType, (text: string) => SheetCell | undefined>> = {
  INTEGER: numberCell,
  DECIMAL: numberCell,
  BOOLEAN: (text) => (text === 'true' || text === 'false' ? { value: text === 'true', format: 'General' } : undefined),
  DATE: dateCell,
  TIMESTAMP: dateCell,
};

/** A cell of the declared type if Excel holds the value exactly, and else a text cell. */
export const cellOf = (text: string, type: DeclaredType): SheetCell => TYPED[type]?.(text) ?? textCell(text);
