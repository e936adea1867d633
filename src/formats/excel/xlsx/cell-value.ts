import { isoText, numberText } from '../cell-text.ts';
import { PLAIN, type NumberFormat } from '../number-format.ts';
import type { SharedStrings } from './shared-strings.ts';
import { isTrue, unescaped } from './xml.ts';

/** What the cells of a sheet refer to in the rest of the workbook. */
export interface CellContext {
  strings: SharedStrings;
  styles: NumberFormat[];
  is1904: boolean;
  /** The workbook asks to be calculated when it is opened. */
  isStale: boolean;
}

const NUMBER = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;

/** The text of a cell with these `t` and `s` attributes. Undefined when it refers to a string that is not there. */
export function cellValue(
  stored: string,
  { t: type, s: style }: { t?: string | undefined; s?: string | undefined },
  { strings, styles, is1904 }: CellContext,
): string | undefined {
  if (type === 'str' || type === 'inlineStr') return unescaped(stored);
  const value = stored.trim();
  if (value === '' || type === 'e') return value;
  if (type === 's') return strings(Number(value));
  if (type === 'b') return String(isTrue(value.toLowerCase()));
  const format = styles[Number(style ?? 0)] ?? PLAIN;
  if (type === 'd' && !NUMBER.test(value)) return isoText(value, format);
  // Some programs leave out the type of a cell with text.
  return NUMBER.test(value) ? numberText(Number(value), format, is1904) : stored;
}
