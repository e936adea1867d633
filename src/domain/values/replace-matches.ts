import { sql, type Sql } from '../sql.ts';

// A pattern that matches one character, or a run of them, written in the part of the syntax where JavaScript and RE2 agree.
const CHARACTER_CLASS = /^(?:\\[dDsSwW]|\[\^?(?:[\w ().,+$/-]|\\[dDsSwW.()+-])+\])\+?$/;

/** What usually stands between the digits of a phone number, an amount or a code. */
const SEPARATORS = [' ', '-', '(', ')', '.', ','];

function separatorsIn(pattern: string): string[] {
  if (!CHARACTER_CLASS.test(pattern)) return [];
  try {
    const characters = new RegExp(pattern, 'u');
    return SEPARATORS.filter((separator) => characters.test(separator));
  } catch {
    // A range such as `[\d-x]`, which each engine reads in its own way.
    return [];
  }
}

/** Replaces every match. `rewrite` is in RE2's form. */
export function replaceMatches(value: Sql, pattern: string, rewrite: string, compute: (value: Sql) => Sql): Sql {
  const separators = rewrite === '' ? separatorsIn(pattern) : [];
  if (separators.length === 0) return sql`regexp_replace(${value}, ${pattern}, ${rewrite}, 'g')`;
  // RE2 starts afresh for each match. Plain replacement of the usual characters first takes less than half the time.
  const rest = compute(separators.reduce((text, separator) => sql`replace(${text}, ${separator}, '')`, value));
  return sql`CASE WHEN regexp_matches(${rest}, ${pattern}) THEN regexp_replace(${rest}, ${pattern}, '', 'g') ELSE ${rest} END`;
}
