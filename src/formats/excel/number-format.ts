/** What a number format says of a number's meaning. All else in it is looks, and changes no value. */
export type NumberFormat = { kind: 'plain' | 'date' | 'time' | 'duration' } | { kind: 'padded'; digits: number };

export const PLAIN: NumberFormat = { kind: 'plain' };

const withCode = (code: string, ids: number[]) => ids.map((id) => [id, code] as const);

/**
 * A file names a built-in format by its id alone. The real codes depend on the reader's language, so each has here
 * one of its kind. From 27 to 58 they are Chinese, Japanese and Korean, and from 71 Thai.
 */
export const BUILT_IN_CODES = new Map([
  ...withCode('yyyy-mm-dd', [14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58]),
  ...withCode('yyyy-mm-dd', [71, 72, 73, 74, 77, 81]),
  ...withCode('hh:mm:ss', [18, 19, 20, 21, 32, 33, 45, 47, 75, 76, 78, 80]),
  ...withCode('[h]:mm:ss', [46, 79]),
]);

// Quoted and escaped text, spacing, fill, and a colour, condition or locale in brackets.
const DECORATION = /"[^"]*"|[\\_*].|\[(?!(?:h+|m+|s+)\])[^[\]]*\]/gi;
// Words and exponents, whose letters are no parts of a date.
const NO_DATE_PARTS = /general|standard|g\/\S+|boolean|(?<=[0#?.])e[-+]?(?=[0#])/gi;

export function numberFormat(code: string | undefined): NumberFormat {
  const [section = ''] = (code ?? '').replaceAll(DECORATION, '').replaceAll(NO_DATE_PARTS, '').split(';');
  if (/\[[hms]/i.test(section)) return { kind: 'duration' };

  // Beside digits, letters are a unit that lacks its quotes, as in `0.0 m`. Only seconds have decimals.
  if (/[0#?]/.test(section.replace(/s[.,]0+/i, 's'))) {
    const digits = section.replaceAll(/[^0]/g, '').length;
    return digits > 1 && /^[-#0 ()+]+$/.test(section) ? { kind: 'padded', digits } : PLAIN;
  }
  if (/[dy]|mmm|aaa|^[^a-z]*g*e+(?![a-ln-z])/i.test(section)) return { kind: 'date' };
  if (/[hs]/i.test(section)) return { kind: 'time' };
  return /m/i.test(section) ? { kind: 'date' } : PLAIN;
}
