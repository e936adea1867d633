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

export interface Writer {
  extension: string;
  mediaType: string;
  /** A spreadsheet that opens the file would run a value such as `=1+1`. */
  runsFormulas: boolean;
  layout(columns: Column[]): TextLayout;
}
