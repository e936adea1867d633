import { CursorError, type EntityName, type FilterQuery, type OrderDefinition } from '@mikro-orm/core';
import { RowsmithError } from '../domain/errors.ts';
import type { Context } from './context.ts';

export const DEFAULT_PAGE_SIZE = 50;
export const MAX_PAGE_SIZE = 1000;

export interface PageRequest {
  first?: number | null;
  after?: string | null;
  last?: number | null;
  before?: string | null;
}

export interface Page<Node> {
  edges: { cursor: string; node: Node }[];
  pageInfo: { hasNextPage: boolean; hasPreviousPage: boolean; startCursor: string | null; endCursor: string | null };
  /** A function, since counting is a query of its own. */
  totalCount: () => Promise<number>;
}

/** Pages by key, so an insert or a delete between two pages repeats and skips nothing. End `orderBy` with a unique key. */
export async function findPage<Entity extends object>(
  { em }: Context,
  entity: EntityName<Entity>,
  { where = {}, orderBy }: { where?: FilterQuery<NoInfer<Entity>>; orderBy: OrderDefinition<NoInfer<Entity>> },
  request: PageRequest,
): Promise<Page<Entity>> {
  const bounds = { ...sizeOf(request), after: request.after ?? undefined, before: request.before ?? undefined };
  const found = await em.findByCursor(entity, { where, orderBy, ...bounds, includeCount: false }).catch((error) => {
    throw (bounds.after ?? bounds.before) && isCursorFault(error) ? badCursor() : error;
  });
  const { hasNextPage, hasPrevPage: hasPreviousPage, startCursor, endCursor } = found;
  return {
    edges: found.items.map((node) => ({ cursor: found.from(node), node })),
    pageInfo: { hasNextPage, hasPreviousPage, startCursor, endCursor },
    totalCount: () => em.count(entity, where),
  };
}

function sizeOf({ first, last }: PageRequest): { first: number } | { last: number } {
  if (first != null && last != null)
    throw new RowsmithError('INVALID_INPUT', { problem: 'Both first and last are given.', fix: 'Give one of them.' });
  const size = first ?? last ?? DEFAULT_PAGE_SIZE;
  if (size < 1 || size > MAX_PAGE_SIZE)
    throw new RowsmithError(size < 1 ? 'INVALID_INPUT' : 'LIMIT_EXCEEDED', {
      problem: `A page cannot hold ${size} items.`,
      fix: `Ask for 1 to ${MAX_PAGE_SIZE}.`,
      field: [last == null ? 'first' : 'last'],
    });
  return last == null ? { first: size } : { last: size };
}

// A cursor of another list decodes well, and then PostgreSQL finds a value of the wrong type.
const isCursorFault = (error: unknown) =>
  error instanceof CursorError || /^(22...|42883)$/.test(String((error as { code?: string }).code));

const badCursor = () =>
  new RowsmithError('INVALID_INPUT', {
    problem: 'The cursor does not belong to this list.',
    fix: 'Pass a cursor from the page before, unchanged.',
  });
