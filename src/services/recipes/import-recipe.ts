import { invalidRecipe } from '../../domain/recipe/invalid-recipe.ts';
import type { Recipe } from '../../domain/recipe/recipe.ts';
import { parseRecipeText, withLine } from '../../domain/recipe/yaml.ts';
import { Definition, NOUNS } from '../../store/entities/definition.ts';
import { StoredRecipe } from '../../store/entities/recipe.ts';
import type { Context } from '../context.ts';
import { recordEvent } from '../event-log.ts';
import { nameSchema, parseInput } from '../input.ts';
import { changing } from './changing.ts';
import { storedFields, verify } from './definition-input.ts';
import { nextPriority } from './definitions.ts';
import { definitionsOf, deleteOrphans, setDefinitions } from './members.ts';
import { optionsText } from './recipes.ts';

export interface RecipeFile {
  parsed: Recipe;
  name: string;
  replaces: StoredRecipe | null;
}

async function readRecipeFile(context: Context, text: string): Promise<Omit<RecipeFile, 'replaces'>> {
  const parsed = parseRecipeText(text);
  if (!parsed.name.trim()) throw invalidRecipe(['name'], 'is missing', 'Add a line such as "name: customers".');
  const name = parseInput('name', nameSchema, parsed.name);
  await verify(context, parsed).catch((error: unknown) => {
    throw withLine(error, text);
  });
  return { parsed, name };
}

/** Refuses what an import would, and stores nothing. */
export async function inspectRecipeFile(context: Context, text: string): Promise<RecipeFile> {
  const file = await readRecipeFile(context, text);
  return { ...file, replaces: await context.em.findOne(StoredRecipe, { name: file.name }, { refresh: true }) };
}

/**
 * Creates the recipe, or replaces the one of that name. A rule or check that it has already, unchanged, keeps its id.
 * None is ever edited, since other recipes may have it: a changed one is a new one.
 */
export async function importRecipe(context: Context, text: string): Promise<StoredRecipe> {
  const { parsed, name } = await readRecipeFile(context, text);
  return changing(context, async (locked) => {
    const { em } = locked;
    const existing = await em.findOne(StoredRecipe, { name });
    const old = existing ? await definitionsOf(locked, existing) : [];
    const unclaimed = Map.groupBy(old, (definition) => definition.text);

    const definitions: Definition[] = [];
    for (const noun of NOUNS) {
      let priority = await nextPriority(locked, noun);
      for (const fields of parsed[`${noun}s`].map(storedFields))
        definitions.push(
          unclaimed.get(fields.text)?.shift() ??
            em.create(Definition, { ...fields, noun, priority: priority++, imported: true }),
        );
    }

    const recipe = existing ?? em.create(StoredRecipe, { name, active: true, text: '{}' });
    recipe.text = optionsText(parsed);
    await setDefinitions(locked, recipe, definitions);
    await deleteOrphans(locked, old);
    await recordEvent(locked, 'RECIPE_IMPORTED', recipe);
    return recipe;
  });
}
