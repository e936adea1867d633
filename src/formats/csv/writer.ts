import { sql, type Sql } from '../../domain/sql.ts';
import { cell } from '../../domain/table.ts';
import type { Writer } from '../writer.ts';

// Any of the four separators, since a reader that must find the separator goes by the header, or by a lone column.
const NEEDS_QUOTES = String.raw`[",;|\t\r\n]`;

// Bare, a name such as `<b>` or `[1` could make the file start like one of another format.
const quoteName = (name: string) =>
  new RegExp(`${NEEDS_QUOTES}|^[<[{]`).test(name) ? `"${name.replaceAll('"', '""')}"` : name;

/** Null is `""`, because readers skip a blank line. */
const loneValue = (value: Sql) => sql`CASE
  WHEN coalesce(${value}, '') = '' THEN '""'
  WHEN regexp_matches(${value}, ${NEEDS_QUOTES}) THEN '"' || replace(${value}, '"', '""') || '"'
  ELSE ${value} END`;

const delimited = (delimiter: string, extension: string, mediaType: string): Writer => ({
  extension,
  mediaType,
  runsFormulas: true,
  layout(columns) {
    const values = columns.map((_, index) => cell(index));
    return {
      head: `${columns.map(({ name }) => quoteName(name)).join(delimiter)}\n`,
      row: values.length === 1 ? { text: loneValue(values[0]!) } : { values, delimiter },
      between: '\n',
      afterLast: '\n',
      tail: '',
    };
  },
});

export const csvWriter = delimited(',', '.csv', 'text/csv; charset=utf-8');
export const tsvWriter = delimited('\t', '.tsv', 'text/tab-separated-values; charset=utf-8');
