import { defineEntity, p, type InferEntity } from '@mikro-orm/core';
import { identified } from './common.ts';

export const ROLES = ['USER', 'ADMIN'] as const;
export type Role = (typeof ROLES)[number];

export const User = defineEntity({
  name: 'User',
  tableName: 'users',
  properties: {
    ...identified,
    username: p.text().unique(),
    passwordHash: p.text(),
    role: p.enum(ROLES),
    /** A token names the version that it was made for, so raising it ends all of the user's sessions. */
    tokenVersion: p.integer().default(0),
  },
});
export type User = InferEntity<typeof User>;
