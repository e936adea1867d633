import { Secret } from './secret.ts';
import { User } from './user.ts';

/** After a change to any of these, `node scripts/write-migration.ts NAME` writes the migration. */
export const entities = [Secret, User];
