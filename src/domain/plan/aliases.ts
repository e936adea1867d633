import type { Recipe } from '../recipe/recipe.ts';
import { quoted } from '../wording.ts';
import { ambiguousColumn, type PlanColumns } from './plan-columns.ts';

/** Gives the recipe's name to each column that arrived under another. Returns a note for each. */
export function applyAliases(columns: PlanColumns, aliases: Recipe['columns']): string[] {
  const notes: string[] = [];
  for (const [name, others] of Object.entries(aliases)) {
    const place = ['columns', name];
    if (columns.live.some((column) => column.name === name)) continue;
    // A column that bears one of the recipe's own names is spoken for.
    const named = (wanted: string) => columns.matching(wanted).filter((column) => !Object.hasOwn(aliases, column.name));
    const [column, ...rivals] = new Set(named(name).length > 0 ? named(name) : others.flatMap(named));
    if (!column) continue;
    if (rivals.length > 0) throw ambiguousColumn(name, [column, ...rivals], place);
    notes.push(`The column ${quoted(column.name)} is read as ${quoted(name)}.`);
    columns.rename(column, name, place);
  }
  return notes;
}
