import { Definition } from './definition.ts';
import { Member, StoredRecipe } from './recipe.ts';
import { Secret } from './secret.ts';
import { User } from './user.ts';

/** After a change to any of these, `node scripts/write-migration.ts NAME` writes the migration. */
export const entities = [Definition, Member, Secret, StoredRecipe, User];
