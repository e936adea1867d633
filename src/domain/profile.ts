import type { ColumnProfile } from './report.ts';

export const hasNoRepeatedValue = ({ topValues }: ColumnProfile): boolean => (topValues[0]?.count ?? 0) <= 1;

/** No two rows agree in this column, not even by both being null. */
export const hasNoRepeats = (profile: ColumnProfile): boolean => profile.nullCount <= 1 && hasNoRepeatedValue(profile);
