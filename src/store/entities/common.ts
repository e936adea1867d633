import { randomUUID } from 'node:crypto';
import { p } from '@mikro-orm/core';

/** The properties that every entity of the API starts with. */
export const identified = {
  id: p
    .uuid()
    .primary()
    .onCreate((entity) => (entity.id as string | undefined) ?? randomUUID()),
  createdAt: p.datetime().onCreate(() => new Date()),
};

export const updatedAt = p
  .datetime()
  .onCreate(() => new Date())
  .onUpdate(() => new Date());

/** PostgreSQL fails a query that compares an id with any other text, so ask this first. */
export const isId = (text: string): boolean => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(text);
