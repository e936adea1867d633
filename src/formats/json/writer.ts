import { list, sql, type Sql } from '../../domain/sql.ts';
import { cell, type Column, type DeclaredType } from '../../domain/table.ts';
import type { Writer } from '../writer.ts';

const INTEGER = String.raw`-?(0|[1-9]\d*)`;
const NUMBER = String.raw`${INTEGER}(\.\d+)?([eE][+-]?\d+)?`;
const STRING = String.raw`"([^"\\]|\\.)*"`;

// Outside its strings, what `json_valid` lets through and other parsers do not: NaN, Infinity and a trailing comma.
const LENIENCIES = String.raw`(?i)nan|inf|,\s*[\]}]`;

/** Whether a value's text can stand in JSON as it is, for the types that are not written as strings. */
const IS_LITERAL: Partial<Record<DeclaredType, (value: Sql) => Sql>> = {
  INTEGER: (value) => sql`regexp_full_match(${value}, ${INTEGER})`,
  DECIMAL: (value) => sql`regexp_full_match(${value}, ${NUMBER})`,
  BOOLEAN: (value) => sql`${value} IN ('true', 'false')`,
  JSON: (value) =>
    sql`json_valid(${value}) AND NOT regexp_matches(regexp_replace(${value}, ${STRING}, '""', 'g'), ${LENIENCIES})`,
};

function toJson(value: Sql, type: DeclaredType): Sql {
  const asString = sql`coalesce(to_json(${value})::VARCHAR, 'null')`;
  const isLiteral = IS_LITERAL[type];
  if (!isLiteral) return asString;
  // Valid JSON has line breaks only between its tokens. Parsing it to print it on one line would turn 1.10 into 1.1.
  const literal = type === 'JSON' ? sql`regexp_replace(${value}, '[\r\n]\s*', '', 'g')` : value;
  return sql`CASE WHEN ${isLiteral(value)} THEN ${literal} ELSE ${asString} END`;
}

/** A row as a JSON object. It is joined as text, because the keys of a DuckDB struct ignore case. */
export function jsonRecord(columns: Column[]): Sql {
  const members = columns.flatMap(({ name, type }, index) => [
    `${index > 0 ? ',' : ''}${JSON.stringify(name)}:`,
    toJson(cell(index), type),
  ]);
  return sql`concat(${list(['{', ...members, '}'])})`;
}

export const jsonWriter: Writer = {
  extension: '.json',
  mediaType: 'application/json',
  runsFormulas: false,
  layout: (columns) => ({
    head: '[\n',
    row: { text: jsonRecord(columns) },
    between: ',\n',
    afterLast: '\n',
    tail: ']\n',
  }),
};

export const jsonLinesWriter: Writer = {
  extension: '.jsonl',
  mediaType: 'application/jsonl',
  runsFormulas: false,
  layout: (columns) => ({ head: '', row: { text: jsonRecord(columns) }, between: '\n', afterLast: '\n', tail: '' }),
};
