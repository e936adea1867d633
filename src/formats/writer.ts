import type { Sql } from '../domain/sql.ts';
import type { Column } from '../domain/table.ts';

/** A text file is `head`, then the rows with `between` between them and `afterLast` after them, then `tail`. */
export interface TextLayout {
  head: string;
  between: string;
  afterLast: string;
  tail: string;
  /** Either values that DuckDB quotes and joins as CSV, or the finished text of a row. */
  row: { values: Sql[]; delimiter: string } | { text: Sql };
}

/** Makes a name or a value safe to open in a spreadsheet. */
export interface Guard {
  name(name: string): string;
  value(value: Sql): Sql;
}

export interface Writer {
  extension: string;
  mediaType: string;
  layout(columns: Column[], guard: Guard): TextLayout;
}
