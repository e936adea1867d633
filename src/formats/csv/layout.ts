import { RowsmithError } from '../../domain/errors.ts';
import { tooManyColumns, type Limits } from '../../domain/limits.ts';
import { DELIMITERS } from '../../domain/read-options.ts';
import { emptyFile } from '../file-errors.ts';
import { skippedAbove } from '../header-row.ts';
import type { InputFile } from '../input-file.ts';
import type { ReaderOptions } from '../reader.ts';
import { chooseDelimiter } from './delimiter.ts';
import { assertUtf8 } from './encoding.ts';
import { findLine, readHead, readOpening, usualWidthOf } from './head.ts';
import { assertNoSingleColumn, findHeader, readHeader, type Header } from './header.ts';
import { HEADER_ROW_OPTION, irregular } from './refusals.ts';
import type { LineEnd, Place, Row } from './row-scanner.ts';
import { rowBatches } from './rows.ts';

/** What the head of a file says of all its rows. */
export interface Layout {
  delimiter: string;
  /** A space follows every separator, and is no part of the value. */
  isSpaced: boolean;
  lineEnd: LineEnd;
  /** How many fields each row has. */
  width: number;
  /** The least `filledWidth` among the first rows of that width. */
  leastFilled: number;
  header: Header | undefined;
  /** Where the data rows start. */
  body: Place;
  notes: string[];
}

/** The width without the columns at the end that have no name. Without a header, every column counts. */
export const namedWidth = ({ header, width }: Layout): number =>
  header ? header.names.findLastIndex((name) => name !== '') + 1 : width;

const noHeaderAt = (line: number, name: string, reason: string) =>
  new RowsmithError('INVALID_OPTION', {
    problem: `Line ${line} of ${name} cannot be the header: ${reason}.`,
    fix: `Set ${HEADER_ROW_OPTION} to the line of the column names, counted from 1.`,
    field: ['read', 'headerRow'],
  });

/** The header's width, unless the rows differ from it only by separators at the end of the line. */
function widthUnder({ names }: Header, rows: Row[]): number {
  const usual = usualWidthOf(rows);
  const holdsAllNames = names.slice(usual).every((name) => name === '');
  const hasNoSurplus = rows.every((row) => row.width !== usual || row.filledWidth <= names.length);
  // Among rows of the header's width, a few longer ones are no habit of the writer, and may be shifted.
  const count = (width: number) => rows.filter((row) => row.width === width).length;
  const isHabit = count(usual) > (usual > names.length ? 2 * count(names.length) : 0);
  return isHabit && holdsAllNames && hasNoSurplus ? usual : names.length;
}

/** An odd row, such as a footer, has no say. */
function hasSpacedSeparators(top: Row, rows: Row[]): boolean {
  const usual = usualWidthOf(rows);
  const typical = rows.filter(({ width }) => width === top.width || width === usual);
  return top.spaced > 0 && [top, ...typical].every(({ tight }) => tight === 0);
}

/** No row ends within the head: the first is too large, or blank lines fill the head, or there is no row at all. */
async function refuseHeadless(file: InputFile, delimiter: string, from: Place, limits: Limits): Promise<never> {
  for await (const rows of rowBatches(file, delimiter, from, limits)) {
    const row = rows.find(({ filledWidth }) => filledWidth > 0);
    if (row) throw irregular(`The lines of ${file.name} before line ${row.line} are blank.`, 'Remove them.');
  }
  throw emptyFile(file.name);
}

export async function findLayout(file: InputFile, { headerRow, limits, ...options }: ReaderOptions): Promise<Layout> {
  await assertUtf8(file, Math.min(file.size, 4096));
  const opening = await readOpening(file);
  const from = headerRow ? await findLine(file, opening, headerRow) : opening;
  if (!from) throw noHeaderAt(headerRow!, file.name, 'the file ends before it');

  const given = options.delimiter ?? opening.declaredDelimiter;
  const head = await readHead(file, from, given ? [given] : DELIMITERS, limits);
  const delimiter = chooseDelimiter(head, file.name);
  const rows = head.get(delimiter)!;
  const [first] = rows;
  if (!first) return refuseHeadless(file, delimiter, from, limits);
  if (headerRow && first.line !== headerRow) throw noHeaderAt(headerRow, file.name, 'it holds no names');

  const header =
    headerRow === 0
      ? undefined
      : await (headerRow ? readHeader(file, first, delimiter, limits) : findHeader(file, rows, delimiter, limits));
  const top = header?.row ?? first;
  const below = rows.slice(rows.indexOf(top) + (header ? 1 : 0));
  const isSpaced = hasSpacedSeparators(top, below);
  const dataRows = below
    .map((row) => (isSpaced ? { ...row, filledWidth: row.spacedWidth } : row))
    .filter(({ filledWidth }) => filledWidth > 0);
  const width = header ? widthUnder(header, dataRows) : usualWidthOf(rows);
  if (width > limits.maxColumns) throw tooManyColumns(`The table in ${file.name}`, limits);
  const fullRows = dataRows.filter((row) => row.width === width);
  const mayBeOneColumn = isSpaced || (top.width === 2 && rows.indexOf(top) > below.length + 1);
  if (mayBeOneColumn && !given && headerRow === undefined) await assertNoSingleColumn(file, rows, top);

  const body = header ? { start: top.end + top.lineEnd.length, line: top.line + top.lineBreaks + 1 } : opening;
  await assertUtf8(file, body.start);
  return {
    delimiter,
    isSpaced,
    lineEnd: top.lineEnd || '\n',
    width,
    leastFilled: Math.min(width, ...fullRows.map(({ filledWidth }) => filledWidth)),
    header,
    body,
    notes: [
      ...skippedAbove(header ? top.line : opening.line, 'line'),
      ...(isSpaced ? ['Skipped the space after each separator.'] : []),
    ],
  };
}
