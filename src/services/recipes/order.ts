import { RowsmithError } from '../../domain/errors.ts';
import type { Noun } from '../../store/entities/definition.ts';

export function refuseRepeats(noun: Noun, ids: string[]): void {
  const seen = new Set<string>();
  const repeated = ids.find((id) => seen.size === seen.add(id).size);
  if (repeated !== undefined)
    throw new RowsmithError('INVALID_INPUT', {
      problem: `The ${noun} ${JSON.stringify(repeated)} is listed twice.`,
      fix: `List it once. To run it twice, create a second ${noun}.`,
    });
}

/** Puts `moved` in that order into the places that they hold in `all`, so a filtered list can be reordered by itself. */
export function reordered<Item extends { id: string }>(all: Item[], moved: Item[]): Item[] {
  const ids = new Set(moved.map(({ id }) => id));
  let next = 0;
  return all.map((item) => (ids.has(item.id) ? moved[next++]! : item));
}
