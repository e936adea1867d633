import { tooManyColumns, type Limits } from '../../domain/limits.ts';
import type { InputFile } from '../input-file.ts';
import { splitRows, usualWidth } from './head.ts';
import { assertReadable, DELIMITER_OPTION, HEADER_ROW_OPTION, irregular, textAfterQuote } from './refusals.ts';
import type { Row } from './row-scanner.ts';
import { rowValues } from './row-values.ts';

export interface Header {
  row: Row;
  /** One for each field, without outer spaces. Some may be empty or repeated. */
  names: string[];
}

export async function readHeader(file: InputFile, row: Row, delimiter: string, limits: Limits): Promise<Header> {
  assertReadable(row, file.name, limits);
  if (row.filledWidth > limits.maxColumns) throw tooManyColumns(`The table in ${file.name}`, limits);
  const names = await rowValues(String(await file.bytes(row.start, row.end)), delimiter);
  if (row.badQuote || !names) throw textAfterQuote(row.line, file.name);
  return { row, names };
}

/** The first row that fills more than half of the table's width. What stands above it is a title. */
export async function findHeader(file: InputFile, rows: Row[], delimiter: string, limits: Limits): Promise<Header> {
  const split = splitRows(rows);
  const usual = usualWidth(split);
  // A spreadsheet pads every row to its widest, so empty fields at the end say nothing of the table.
  const width = Math.max(1, ...split.filter((row) => row.width === usual).map((row) => row.filledWidth));

  for (const row of rows) {
    if (row.filledWidth <= width / 2) continue;
    const header = await readHeader(file, row, delimiter, limits);
    const filled = header.names.filter((name) => name !== '');
    const lacksOnlyFirst = header.names[0] === '' && filled.length === width - 1 && width > 1;
    if (filled.length <= width / 2 && !lacksOnlyFirst) continue;
    if (row !== rows[0] && filled.every((name) => /^[-+]?[\d.,]+$/.test(name)))
      throw irregular(
        `Line ${rows[0]!.line} of ${file.name} has too few names to be the header, and line ${row.line} has only numbers.`,
        `To say which line is the header, set ${HEADER_ROW_OPTION}; to say what separates the values, set ${DELIMITER_OPTION}.`,
      );
    return header;
  }
  return readHeader(file, rows[0]!, delimiter, limits);
}
