import { sql, type Sql } from '../sql.ts';

const SPACES = String.raw`[ \t\x{A0}\x{202F}]*`;
// A sign alone, or with the letters of `US$` and `R$`.
const CURRENCY = String.raw`[A-Z]{0,3}\p{Sc}`;
const SIGN = '[-+−]';

/** Digits with one kind of separator between groups of three. A first group never starts with 0, so `0,125` is not 125. */
function digitsPattern(point: string): string {
  const separators = [point === '.' ? ',' : '\\.', ' ', '\\x{A0}', '\\x{202F}', "'", '’'];
  const grouped = separators.map((separator) => String.raw`[1-9]\d{0,2}(?:${separator}\d{3})+`).join('|');
  return String.raw`(?:(?:${grouped}|\d+)(?:[${point}]\d*)?|[${point}]\d+)(?:[eE][+-]?\d{1,3})?`;
}

/** A number as people write it, such as `$1,234.50` or `(12)`, in plain form; null for any other text. */
export function plainNumber(value: Sql, point: '.' | ','): Sql {
  const digits = digitsPattern(point);
  const amount = `(?:${CURRENCY}${SPACES}${digits}|${digits}(?:${SPACES}${CURRENCY})?)`;
  const signed = [
    `${SIGN}?${amount}`,
    `${CURRENCY}${SPACES}${SIGN}${digits}`,
    `${digits}-`,
    String.raw`\(${SPACES}${amount}${SPACES}\)`,
    String.raw`${CURRENCY}${SPACES}\(${digits}\)`,
  ].join('|');
  const bare = sql`regexp_replace(regexp_extract(${value}, ${`[\\d${point}].*\\d|\\d`}), ${`[^\\d${point}eE+-]`}, '', 'g')`;
  const isNegative = sql`regexp_matches(${value}, '^[^\d]*[-−(]|-\s*$')`;
  return sql`CASE WHEN regexp_full_match(${value}, ${`${SPACES}(?:${signed})${SPACES}`})
    THEN if(${isNegative}, '-', '') || replace(${bare}, ',', '.') END`;
}
