import { tooManyColumns, type Limits } from '../../domain/limits.ts';
import { chooseHeaderRow } from '../header-row.ts';
import type { InputFile } from '../input-file.ts';
import { endsInLoneHeader } from './head.ts';
import { assertReadable, DELIMITER_OPTION, HEADER_ROW_OPTION, irregular, unclearQuotes } from './refusals.ts';
import type { Row } from './row-scanner.ts';
import { rowValues } from './row-values.ts';

export interface Header {
  row: Row;
  /** One for each field, without outer spaces. Some may be empty or repeated. */
  names: string[];
}

const SAY_WHICH = `To say which line is the header, set ${HEADER_ROW_OPTION}; to say what separates the values, set ${DELIMITER_OPTION}.`;

export async function readHeader(file: InputFile, row: Row, delimiter: string, limits: Limits): Promise<Header> {
  assertReadable(row, file.name, limits);
  if (row.filledWidth > limits.maxColumns) throw tooManyColumns(`The table in ${file.name}`, limits);
  const text = String(await file.bytes(row.start, row.end));
  const { values, hasUnclearQuotes } = rowValues(text, { delimiter, isSpaced: false });
  if (hasUnclearQuotes) throw unclearQuotes(row.line, file.name);
  return { row, names: values.map((value) => value.trim()) };
}

/** The header among the first rows, below any titles. */
export async function findHeader(file: InputFile, rows: Row[], delimiter: string, limits: Limits): Promise<Header> {
  const first = rows[0]!;
  if (first.filledWidth > limits.maxColumns) throw tooManyColumns(`The table in ${file.name}`, limits);
  const bytes = await file.bytes(first.start, rows.at(-1)!.end);
  const cells = rows.map(({ start, end }) => {
    const text = bytes.toString('utf8', start - first.start, end - first.start);
    return rowValues(text, { delimiter, isSpaced: false }).values;
  });
  const index = endsInLoneHeader(rows) ? rows.length - 1 : Math.max(chooseHeaderRow(cells), 0);
  for (const title of rows.slice(0, index)) assertReadable(title, file.name, limits);

  const header = await readHeader(file, rows[index]!, delimiter, limits);
  if (index > 0 && header.names.every((name) => /^([-+]?[\d.,]+)?$/.test(name)))
    throw irregular(
      `Line ${first.line} of ${file.name} has too few names to be the header, and line ${header.row.line} has only numbers.`,
      SAY_WHICH,
    );
  return header;
}

/**
 * `name` above `Li, Bo` and `Eze, Ana` is either one column, or a title above a table with a space after each
 * separator. So is a list that ends in a few values such as `a;b`. A blank line under the title, or digits in the rows
 * but none in the header, show that it is a table.
 */
export async function assertNoSingleColumn(file: InputFile, rows: Row[], header: Row): Promise<void> {
  const first = rows[0]!;
  const titles = rows.slice(0, rows.indexOf(header));
  const isUnbroken = header.line === first.line + titles.length;
  if (titles.length === 0 || !isUnbroken || titles.some(({ width }) => width > 1)) return;
  const hasDigits = async (start: number, end: number) => /\d/.test(String(await file.bytes(start, end)));
  if (!(await hasDigits(header.start, header.end)) && (await hasDigits(header.end, rows.at(-1)!.end))) return;
  throw irregular(
    `Line ${first.line} of ${file.name} may be a title, or the name of a single column whose values hold the separator.`,
    SAY_WHICH,
  );
}
