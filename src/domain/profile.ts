import type { ColumnProfile } from './report.ts';

/** No two rows agree in this column, not even by both being null. */
export const hasNoRepeats = ({ nullCount, topValues }: ColumnProfile): boolean =>
  nullCount <= 1 && (topValues[0]?.count ?? 0) <= 1;
