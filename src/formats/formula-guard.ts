import { list, sql, type Sql } from '../domain/sql.ts';
import { cell, type Table } from '../domain/table.ts';
import { isWide, mapped } from '../domain/wide.ts';
import type { DuckDbSession } from '../runtime/duckdb-session.ts';

// A spreadsheet runs a cell that starts with one of = + - @. Numbers, phones and handles start so too, and can do no
// harm: that takes a function call, or the `|` of a link to another program.
// The class is "a letter of any script", spelt so because \pL takes RE2 a millisecond to compile, for each column.
const FORMULA = String.raw`(?:=|[-+@][\s\S]*(?:\||[^\x00-\x40\x5B-\x60\x7B-\x7F][\w.]*\())`;
const STARTS_FORMULA = `^${FORMULA}`;
const GUARDED = `^'${FORMULA}`;

const MARK = "'";
const FOUND = 'A value is a formula.';

const CALL = /(?<![\w.])[\d_.]*[A-Za-z][\w.]*\(|[^\p{ASCII}][\w.]*\(/u;

/** For column names. It says what FORMULA says, in a form that a backtracking engine matches in linear time. */
export const isFormulaText = (text: string): boolean =>
  text.startsWith('=') || (/^[-+@]/.test(text) && (text.includes('|') || CALL.test(text)));
export const guardText = (text: string): string => (isFormulaText(text) ? MARK + text : text);
export const unguardText = (text: string): string =>
  text.startsWith(MARK) && isFormulaText(text.slice(1)) ? text.slice(1) : text;

function isFormula(value: Sql): Sql {
  // True of values that start with + , - = > ? or @, at a thirtieth of the pattern's cost.
  const mayBe = sql`${value} < 'A' AND ${value} >= '+' AND (${value} < '.' OR ${value} >= '=')`;
  return sql`${mayBe} AND regexp_matches(${value}, ${STARTS_FORMULA})`;
}

/** The table's cells, each after `change`. With `keepsFields`, its other fields come along. */
function changingCells(table: Table, change: (value: Sql) => Sql, { keepsFields = false } = {}): Table {
  const cells = table.columns.map((_, index) => cell(index));
  const allBut = (fields: Sql[]) => (keepsFields ? sql`, * EXCLUDE (${list(fields)})` : sql``);
  const relation = isWide(cells.length)
    ? sql`(SELECT ${list(cells.map((value, index) => sql`cells[${index + 1}] AS ${value}`))}${allBut([sql`cells`])}
      FROM (SELECT ${mapped(cells, change)} AS cells${allBut(cells)} FROM ${table.relation}))`
    : sql`(SELECT ${list(cells.map((value) => sql`${change(value)} AS ${value}`))}${allBut(cells)} FROM ${table.relation})`;
  return { ...table, relation };
}

/** `marked` in place of each formula in the table. */
const replacingFormulas = (table: Table, marked: (value: Sql) => Sql): Table =>
  changingCells(table, (value) => sql`CASE WHEN ${isFormula(value)} THEN ${marked(value)} ELSE ${value} END`);

export const guarded = (table: Table): Table => replacingFormulas(table, (value) => sql`${MARK} || ${value}`);

/** The same rows, but a scan fails at the first formula. That spares most tables a second scan to count theirs. */
export const failingOnFormula = (table: Table): Table => replacingFormulas(table, () => sql`error(${FOUND})`);

export const isFormulaFailure = (error: unknown): boolean => error instanceof Error && error.message.includes(FOUND);

export async function countFormulas(session: DuckDbSession, { columns, relation }: Table): Promise<number> {
  const flags = mapped(
    columns.map((_, index) => cell(index)),
    (value) => sql`if(${isFormula(value)}, 1, 0)`,
  );
  const { cells } = await session.one<{ cells: number }>(
    sql`SELECT sum(list_sum(${flags}))::BIGINT AS cells FROM ${relation}`,
  );
  return cells;
}

const unguard = (value: Sql): Sql =>
  sql`CASE WHEN regexp_matches(${value}, ${GUARDED}) THEN ${value}[2:] ELSE ${value} END`;

/** The table with the guard taken off each formula. */
export const unguarded = (table: Table): Table => changingCells(table, unguard, { keepsFields: true });
