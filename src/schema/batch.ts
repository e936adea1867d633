import { Utils, type EntityName } from '@mikro-orm/core';
import { createContextCache } from '@pothos/core';
import DataLoader from 'dataloader';
import type { Context } from '../services/context.ts';
import { findAllById, notFound } from '../services/find.ts';

/**
 * Turns a load of many ids into a load of one, and gathers the calls that one level of a query makes.
 * It keeps nothing between levels, since a later mutation or event in the same operation must see fresh data.
 */
export function batch<Value>(
  load: (context: Context, ids: string[]) => Promise<Map<string, Value>>,
): (context: Context, id: string) => Promise<Value | undefined> {
  const loaderOf = createContextCache(
    (context: Context) =>
      new DataLoader(
        async (ids: readonly string[]) => {
          const found = await load(context, [...new Set(ids)]);
          return ids.map((id) => found.get(id));
        },
        { cache: false },
      ),
  );
  return (context, id) => loaderOf(context).load(id);
}

/** For what exists unless it was deleted while the operation ran. */
export const required =
  <Value>(noun: string, load: (context: Context, id: string) => Promise<Value | undefined>) =>
  async (context: Context, id: string): Promise<Value> => {
    const value = await load(context, id);
    if (value === undefined) throw notFound(noun, id);
    return value;
  };

/** Follows a reference to an entity. */
export const batchById = <Entity extends { id: string }>(entity: EntityName<Entity>) =>
  required(
    Utils.className(entity).toLowerCase(),
    batch(async (context, ids) => new Map((await findAllById(context, entity, ids)).map((found) => [found.id, found]))),
  );
