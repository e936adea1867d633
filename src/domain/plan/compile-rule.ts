import type { Place } from '../recipe/invalid-recipe.ts';
import type { NewValue, Rule } from '../rules/define-rule.ts';
import { ruleKind } from '../rules/registry.ts';
import { field, sql, type Sql } from '../sql.ts';
import type { Compilation } from './compilation.ts';
import type { Step } from './plan.ts';
import { nameOf } from './stack.ts';

export function compileRule(compilation: Compilation, rule: Rule, place: Place): void {
  const kind = ruleKind(rule.type);
  if (compilation.skips(rule, [rule.column, ...kind.otherColumns(rule)])) return;

  const { columns } = compilation;
  // All the effects come first, so that with `*` each column's reads the others as they were.
  const effects = columns.expand(rule.column, [...place, 'column']).flatMap((column) => {
    const { scope, used } = compilation.scope(column, place);
    return kind.effects(scope, rule).map((effect) => ({ column, scope, used, effect }));
  });
  for (const { column, scope, used, effect } of effects) {
    const name = compilation.name(rule, column.name, kind.failure ? 'results' : 'rules');
    const step: Step = {
      name,
      type: rule.type,
      column: column.name,
      target: column,
      changed: undefined,
      failed: undefined,
    };
    if ('drop' in effect) columns.drop(column, place);
    else if ('renameTo' in effect) columns.rename(column, effect.renameTo, place);
    else {
      const { type, typeField, parquetType } = column;
      if (effect.into !== undefined)
        step.target = columns.add({ name: effect.into, type, typeField, parquetType }, sql`NULL`, place);
      // What is made from a masked value holds no secret.
      for (const source of used.flatMap(({ sources, holdsOnlyMask }) => (holdsOnlyMask ? [] : [...sources])))
        step.target.sources.add(source);
      step.target.masked ||= effect.masks ?? false;
      step.target.holdsOnlyMask = effect.masks ?? (step.target.holdsOnlyMask && used.length === 1);
      setValue(compilation, rule, step, effect, scope.cell);
    }
    compilation.steps.push(step);
  }
}

/** What a cell holds when its value could not be converted. A rejected row keeps it, so that checks do not also see a null. */
function substitute({ fallback, onError }: Rule, given: Sql): Sql {
  if (fallback !== undefined) return sql`${fallback}`;
  return onError === 'NULL' ? sql`NULL` : given;
}

function setValue(compilation: Compilation, rule: Rule, step: Step, effect: NewValue, given: Sql): void {
  const { compute } = compilation.stack;
  const { target } = step;
  let value = compute(effect.value);
  if (effect.failed) {
    step.failed = compilation.flag(effect.failed(value));
    value = compute(sql`CASE WHEN ${step.failed} THEN ${substitute(rule, given)} ELSE ${value} END`);
    if (rule.onError === 'REJECT' && rule.fallback === undefined) reject(compilation, rule, step, step.failed, given);
  }
  step.changed = compilation.flag(sql`${value} IS DISTINCT FROM ${target.value}`);
  target.value = value;
  if (effect.type !== undefined)
    Object.assign(target, { type: effect.type, typeField: undefined, parquetType: undefined });
  else if (target.type !== 'STRING' || target.typeField !== undefined) {
    // A rule gives text, so a number that it changes is no number any more. A null that it fills had no type to lose.
    const before = target.typeField === undefined ? sql`NULL::VARCHAR` : field(target.typeField);
    target.typeField = nameOf(compute(sql`CASE WHEN ${value} <> ${given} THEN 'STRING' ELSE ${before} END`));
  }
}

function reject(
  compilation: Compilation,
  rule: Rule,
  { name, type, column, target }: Step,
  flag: Sql,
  given: Sql,
): void {
  compilation.judgements.push({
    scope: 'ROW',
    name,
    type,
    column,
    severity: 'ERROR',
    targets: [target],
    flag,
    rejects: true,
    // Later rules may change the cell, so the value that failed is kept apart.
    sample: compilation.stack.compute(sql`CASE WHEN ${flag} THEN ${given} END`),
    maxFailRatePct: rule.maxFailRatePct ?? 0,
    failure: ruleKind(type).failure?.(rule) ?? 'a value that cannot be converted',
  });
}
