import { allOf, anyOf, sql, type Sql } from '../../domain/sql.ts';
import { cell } from '../../domain/table.ts';
import type { DuckDbSession } from '../../runtime/duckdb-session.ts';
import type { InputFile } from '../input-file.ts';
import type { Layout } from './layout.ts';
import { irregular } from './refusals.ts';
import { rowValues } from './row-values.ts';

const LABEL = /(?<!\p{L})((sub)?tota(ls?|le|al|ux)|sum(me|ma|a)?|gesamt\p{L}*|итого|合計|合计|总计)(?!\p{L})/iu;
const AMOUNT = /^[-+(]?[\p{Sc}\s]*-?\d[\d.,'\s]*[\p{Sc}%]?\)?$/u;
const TAIL_BYTES_PER_COLUMN = 1024;

/** The amount in text such as `$1,200.50` or `(3)`, where `point` is the decimal separator. */
function amount(text: Sql, point: string): Sql {
  const digits = sql`replace(regexp_replace(${text}, ${`[^0-9${point}]`}, '', 'g'), ',', '.')`;
  return sql`try_cast(${digits} AS DECIMAL(28, 10)) * if(regexp_matches(${text}, '[-(]'), -1, 1)`;
}

/** Whether the last value of a column is the sum of the others, to as many decimals as it has. */
function isSum(column: Sql, last: string, point: string): Sql {
  const total = amount(sql`${last}`, point);
  const decimals = /^\d*/.exec(last.split(point)[1] ?? '')![0].length;
  const difference = sql`abs(sum(${amount(column, point)}) - ${total} - ${total})`;
  return sql`${difference} <= ${decimals === 0 ? 0 : 0.5 / 10 ** decimals}`;
}

async function lastValues(file: InputFile, { delimiter, width, body }: Layout, end: number): Promise<string[]> {
  const tail = await file.bytes(Math.max(body.start, end - width * TAIL_BYTES_PER_COLUMN), end);
  const line =
    String(tail)
      .split(/[\r\n]/)
      .findLast((text) => text !== '') ?? '';
  return (LABEL.test(line) && (await rowValues(line, delimiter))) || [];
}

/** Refuses a table whose last row, which ends at `end`, is labelled as a total and holds the sums of its columns. */
export async function assertNoTotalsRow(
  session: DuckDbSession,
  file: InputFile,
  layout: Layout,
  { relation, end }: { relation: Sql; end: number },
): Promise<void> {
  const values = await lastValues(file, layout, end);
  const amounts = [...values.entries()].filter(([, value]) => AMOUNT.test(value));
  if (values.length !== layout.width || amounts.length === 0) return;

  const sums = amounts.map(([index, last]) => anyOf(['.', ','].map((point) => isSum(cell(index), last, point))));
  const query = sql`SELECT count(*) > 1 AND ${allOf(sums)} AS "isTotal" FROM ${relation}`;
  if ((await session.one<{ isTotal: boolean | null }>(query)).isTotal)
    throw irregular(
      `The last row of ${file.name} is a totals row: its numbers are the sums of their columns.`,
      'Remove it, so that it is not counted as data.',
    );
}
