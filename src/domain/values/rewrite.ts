import { sql, type Sql } from '../sql.ts';
import { composed } from './text.ts';

interface Rewriting {
  /** Rewrites any text. */
  plainly: (value: Sql) => Sql;
  /** The same, perhaps by a faster way. */
  quickly?: (value: Sql) => Sql;
}

/** Matches a cell in its composed form, and leaves what did not match as it was written, wherever that means the same. */
export function rewriteCell(cell: Sql, compute: (value: Sql) => Sql, { plainly, quickly = plainly }: Rewriting): Sql {
  const value = compute(composed(cell));
  const rewritten = compute(quickly(value));
  return sql`CASE WHEN ${value} = ${cell} THEN ${rewritten} WHEN ${rewritten} = ${value} THEN ${cell}
    WHEN ${composed(plainly(cell))} = ${composed(rewritten)} THEN ${plainly(cell)} ELSE ${rewritten} END`;
}
