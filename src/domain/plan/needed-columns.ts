import { checkKind } from '../checks/registry.ts';
import { loosely, uniqueNamer } from '../names.ts';
import type { Recipe } from '../recipe/recipe.ts';
import { ruleKind } from '../rules/registry.ts';
import { sql } from '../sql.ts';

const NO_VALUES = { cell: sql`NULL`, read: () => sql`NULL`, compute: <Value>(value: Value) => value };

/**
 * The columns that a table needs for the rules and checks to run: those that they name, less those that an earlier
 * rule makes. A table cannot be empty, so there is one more, `value`, where they name none or drop them all.
 */
export function neededColumns({ rules, checks }: Pick<Recipe, 'rules' | 'checks'>): string[] {
  const needed: string[] = [];
  const known = new Set(['*']);
  let live = 0;
  const learn = (name: string) => known.size < known.add(loosely(name)).size;
  function need(names: string[]): void {
    const fresh = names.filter(learn);
    needed.push(...fresh);
    live += fresh.length;
  }

  for (const rule of rules.filter(({ active }) => active)) {
    const kind = ruleKind(rule.type);
    need([rule.column, ...kind.otherColumns(rule)]);
    for (const effect of kind.effects(NO_VALUES, rule))
      if ('drop' in effect) live--;
      else if ('renameTo' in effect) learn(effect.renameTo);
      else if (effect.into !== undefined) live += Number(learn(effect.into));
  }
  for (const check of checks.filter(({ active }) => active))
    need([...(check.columns ?? [check.column ?? '*']), ...checkKind(check.type).otherColumns(check)]);

  if (needed.length > 0 && live > 0) return needed;
  const unique = uniqueNamer();
  for (const name of known) unique(name);
  return [...needed, unique('value')];
}
