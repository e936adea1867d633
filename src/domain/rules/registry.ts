import { copy } from './copy.ts';
import { dateFormat } from './date-format.ts';
import { defaultValue } from './default-value.ts';
import type { RuleKind } from './define-rule.ts';
import { drop } from './drop.ts';
import { lowercase } from './lowercase.ts';
import { mapValues } from './map-values.ts';
import { regex } from './regex.ts';
import { rename } from './rename.ts';
import { replace } from './replace.ts';
import { trim } from './trim.ts';
import { uppercase } from './uppercase.ts';

export const ruleKinds: RuleKind[] = [
  trim,
  uppercase,
  lowercase,
  replace,
  regex,
  mapValues,
  defaultValue,
  dateFormat,
  rename,
  copy,
  drop,
];

/** The type of a parsed rule. */
export function ruleKind(type: string): RuleKind {
  const kind = ruleKinds.find(({ name }) => name === type);
  if (!kind) throw new RangeError(`There is no rule type ${type}.`);
  return kind;
}
