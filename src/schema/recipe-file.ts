import type { RecipeFile } from '../services/recipes/import-recipe.ts';
import { builder } from './builder.ts';
import { RecipeType } from './recipe.ts';

export const RecipeFileType = builder.objectRef<RecipeFile>('RecipeFile').implement({
  description: 'What importing a recipe file would do.',
  fields: (t) => ({
    name: t.exposeString('name', { description: 'The recipe’s name.' }),
    ruleCount: t.int({ description: 'How many rules it has.', resolve: ({ parsed }) => parsed.rules.length }),
    checkCount: t.int({ description: 'How many checks it has.', resolve: ({ parsed }) => parsed.checks.length }),
    replaces: t.expose('replaces', { type: RecipeType, nullable: true, description: 'The recipe of that name.' }),
  }),
});
