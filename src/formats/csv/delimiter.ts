import { splitRows, usualWidthOf } from './head.ts';
import { DELIMITER_OPTION, irregular } from './refusals.ts';
import type { Row } from './row-scanner.ts';

interface Fit {
  delimiter: string;
  /** The rows that it splits. */
  split: Row[];
  width: number;
  /** How many rows have that width. */
  evenRows: number;
  /** Signs that the character is punctuation inside values: it cuts through quotes, or a space follows it. */
  doubts: number;
}

function fitOf(delimiter: string, rows: Row[]): Fit | undefined {
  const split = splitRows(rows);
  if (split.length === 0) return undefined;
  const width = usualWidthOf(split);
  const even = split.filter((row) => row.width === width);
  const doubts = even.reduce((sum, row) => sum + row.strayQuotes + row.spaced + (row.badQuote ? 1 : 0), 0);
  return { delimiter, split, width, evenRows: even.length, doubts };
}

/**
 * Whether `fit` would take the header of `other` for a title. Decimal commas can split the rows under `item;price` more
 * evenly than the semicolons do, when some rows are short.
 */
function skipsHeaderOf(fit: Fit, other: Fit): boolean {
  const { line } = fit.split[0]!;
  const header = other.split.find((row) => row.width === other.width)!;
  return header.line < line && other.split.filter((row) => row.line >= line).length >= fit.split.length;
}

/** A space follows the character in the first row but not in others, so that row may be a title with a comma in it. */
const startsWithProse = ({ split }: Fit): boolean =>
  split[0]!.spaced > 0 && split[0]!.tight === 0 && split.some(({ tight }) => tight > 0);

const bothFit = (one: Fit, other: Fit, name: string) =>
  irregular(
    `Both "${one.delimiter}" and "${other.delimiter}" could be the separator of ${name}.`,
    `To say which, set ${DELIMITER_OPTION}.`,
  );

/** The delimiter that splits the head most evenly. A single column has none, and counts as comma-separated. */
export function chooseDelimiter(head: Map<string, Row[]>, name: string): string {
  if (head.size === 1) return [...head.keys()][0]!;
  const fits = [...head].flatMap(([delimiter, rows]) => fitOf(delimiter, rows) ?? []);
  const likely = fits.filter((fit) => !fits.some((other) => skipsHeaderOf(fit, other)));
  const [best, next] = likely.sort((a, b) => b.evenRows - a.evenRows || a.doubts - b.doubts || b.width - a.width);
  if (!best) return ',';
  const rival = fits.find((fit) => skipsHeaderOf(fit, best) && fit.evenRows > best.evenRows / 2);
  if (rival && startsWithProse(best)) throw bothFit(best, rival, name);
  if (!next || next.evenRows < best.evenRows || next.doubts > best.doubts) return best.delimiter;
  // Values seldom hold a tab, or the same character as often as the separator occurs.
  if (next.delimiter === '\t') return '\t';
  if (best.delimiter === '\t' || best.width > 2 * next.width) return best.delimiter;
  throw bothFit(best, next, name);
}
