import { allowedValues } from './allowed-values.ts';
import type { CheckKind } from './define-check.ts';
import { maxLength } from './max-length.ts';
import { minLength } from './min-length.ts';
import { notEmpty } from './not-empty.ts';
import { notNull } from './not-null.ts';
import { numericRange } from './numeric-range.ts';
import { regexMatch } from './regex-match.ts';
import { rowCount } from './row-count.ts';
import { unique } from './unique.ts';

export const checkKinds: CheckKind[] = [
  notNull,
  notEmpty,
  regexMatch,
  allowedValues,
  numericRange,
  minLength,
  maxLength,
  unique,
  rowCount,
];

/** The type of a parsed check. */
export function checkKind(type: string): CheckKind {
  const kind = checkKinds.find(({ name }) => name === type);
  if (!kind) throw new RangeError(`There is no check type ${type}.`);
  return kind;
}
