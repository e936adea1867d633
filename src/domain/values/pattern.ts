import type { Probe } from '../kind.ts';
import { sql } from '../sql.ts';

/** Composes each letter and its marks, as values are. Escapes and classes stay: composing the end of a range would move it. */
export const composedPattern = (pattern: string): string =>
  pattern.replaceAll(
    /\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|(\p{L}[\p{M}\u1160-\u11FF]+)/gsu,
    (piece, letter?: string) => letter?.normalize() ?? piece,
  );

export const patternProbe = (pattern: string): Probe => ({
  param: 'pattern',
  sql: sql`regexp_matches('', ${composedPattern(pattern)})`,
  fix: String.raw`Patterns run on RE2, which has no look-ahead, look-behind or back-references, and writes \u00e9 as \x{00e9}.`,
});
