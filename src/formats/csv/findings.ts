/** What tidying found. */
export interface Findings {
  blankRows: number;
  rowsWithTrailingSeparators: number;
  hasFaults: boolean;
  cutOff: boolean;
  /** The width without the columns at the end that are empty in every row. */
  filledWidth: number;
  /** Where the last row that is not blank ends, or 0. */
  end: number;
  /** The size of the longest row in the copy. */
  longestRow: number;
  /** Several threads can share the rows. */
  isPlain: boolean;
}

export const noFindings = (): Findings => ({
  blankRows: 0,
  rowsWithTrailingSeparators: 0,
  hasFaults: false,
  cutOff: false,
  filledWidth: 0,
  end: 0,
  longestRow: 0,
  isPlain: true,
});
