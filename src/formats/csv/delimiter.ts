import { splitRows, usualWidth } from './head.ts';
import { DELIMITER_OPTION, irregular } from './refusals.ts';
import type { Row } from './row-scanner.ts';

interface Fit {
  delimiter: string;
  width: number;
  /** How many rows have that width. */
  evenRows: number;
  /** Signs that the character is punctuation inside values: it cuts through quotes, or a space follows it. */
  doubts: number;
}

function fitOf(delimiter: string, rows: Row[]): Fit | undefined {
  const split = splitRows(rows);
  if (split.length === 0) return undefined;
  const width = usualWidth(split);
  const even = split.filter((row) => row.width === width);
  const doubts = even.reduce((sum, row) => sum + row.strayQuotes + row.spaced + (row.badQuote ? 1 : 0), 0);
  return { delimiter, width, evenRows: even.length, doubts };
}

/** The delimiter that splits the head most evenly. A single column has none, and counts as comma-separated. */
export function chooseDelimiter(head: Map<string, Row[]>, name: string): string {
  if (head.size === 1) return [...head.keys()][0]!;
  const fits = [...head].flatMap(([delimiter, rows]) => fitOf(delimiter, rows) ?? []);
  const [best, next] = fits.sort((a, b) => b.evenRows - a.evenRows || a.doubts - b.doubts || b.width - a.width);
  if (!best) return ',';
  if (!next || next.evenRows < best.evenRows || next.doubts > best.doubts) return best.delimiter;
  // Values seldom hold a tab, or the same character as often as the separator occurs.
  if (next.delimiter === '\t') return '\t';
  if (best.delimiter === '\t' || best.width > 2 * next.width) return best.delimiter;
  throw irregular(
    `Both "${best.delimiter}" and "${next.delimiter}" could be the separator of ${name}.`,
    `To say which, set ${DELIMITER_OPTION}.`,
  );
}
