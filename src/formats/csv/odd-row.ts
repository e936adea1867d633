import type { ReadFault } from '../../domain/table.ts';
import type { Layout } from './layout.ts';
import type { Row } from './row-scanner.ts';
import { rowValues } from './row-values.ts';

/** What a row holds that cannot be handed on as it stands. */
export interface OddRow {
  /** Without the empty ones at the end. */
  values: string[];
  fault?: ReadFault;
  hasTrailingSeparators?: boolean;
}

/**
 * Which value of a malformed row belongs in which column is unknown, so it has none. Shifted values would look like
 * data when the row is sent again, and would show a masked value under another column's name.
 */
export const MALFORMED: OddRow = { values: [], fault: 'malformed-row' };

/**
 * Whether the empty surplus of a row may come from a value that holds the separator, as in `Li, Bo,`, which pushes the
 * row's own empty fields out. It may if the first rows end in as many empty fields, or if a separator looks like prose.
 */
function mayBeShifted(row: Row, filledWidth: number, { width, leastFilled, isSpaced }: Layout): boolean {
  const looksLikeProse = !isSpaced && row.spaced > 0;
  return looksLikeProse || filledWidth - (row.width - width) >= leastFilled;
}

/** `widths` gives the fields that a row needs so as not to be short, and those that may hold a value. */
export function readOddRow(row: Row, text: string, layout: Layout, widths: { least: number; most: number }): OddRow {
  if ((layout.isSpaced ? row.spacedWidth : row.filledWidth) > widths.most) return MALFORMED;
  const { values, hasUnclearQuotes } = rowValues(text, layout);
  values.length = values.findLastIndex((value) => value !== '') + 1;

  const [isShort, isLong] = [row.width < widths.least, row.width > layout.width];
  if (hasUnclearQuotes || (row.badQuote && isShort)) return MALFORMED;
  if (isLong) return mayBeShifted(row, values.length, layout) ? MALFORMED : { values, hasTrailingSeparators: true };
  return isShort ? { values, fault: 'short-row' } : { values };
}
