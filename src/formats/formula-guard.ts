import { sql, type Sql } from '../domain/sql.ts';

// A spreadsheet runs a cell that starts with one of = + - @. Numbers, phones and handles start so too, and can do no
// harm: that takes a function call, or the `|` of a link to another program.
// The class is "a letter of any script", spelt so because \pL takes RE2 a millisecond to compile, for each column.
const FORMULA = String.raw`(?:=|[-+@][\s\S]*(?:\||[^\x00-\x40\x5B-\x60\x7B-\x7F][\w.]*\())`;
const STARTS_FORMULA = `^${FORMULA}`;
const GUARDED = `^'${FORMULA}`;

const MARK = "'";

const CALL = /(?<![\w.])[\d_.]*[A-Za-z][\w.]*\(|[^\p{ASCII}][\w.]*\(/u;

/** For column names. It says what FORMULA says, in a form that a backtracking engine matches in linear time. */
export const isFormulaText = (text: string): boolean =>
  text.startsWith('=') || (/^[-+@]/.test(text) && (text.includes('|') || CALL.test(text)));
export const guardText = (text: string): string => (isFormulaText(text) ? MARK + text : text);
export const unguardText = (text: string): string =>
  text.startsWith(MARK) && isFormulaText(text.slice(1)) ? text.slice(1) : text;

/** Puts `'` before a formula, and advances the sequence `counter`, which saves a second scan to count them. */
export function guard(value: Sql, counter: string): Sql {
  // True of values that start with + , - = > ? or @, at a thirtieth of the pattern's cost.
  const mayBe = sql`${value} < 'A' AND ${value} >= '+' AND (${value} < '.' OR ${value} >= '=')`;
  const marked = sql`CASE WHEN nextval(${counter}) > 0 THEN ${MARK} || ${value} END`;
  const checked = sql`CASE WHEN regexp_matches(${value}, ${STARTS_FORMULA}) THEN ${marked} ELSE ${value} END`;
  return sql`CASE WHEN ${mayBe} THEN ${checked} ELSE ${value} END`;
}

export const unguard = (value: Sql): Sql =>
  sql`CASE WHEN regexp_matches(${value}, ${GUARDED}) THEN ${value}[2:] ELSE ${value} END`;
