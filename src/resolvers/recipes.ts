import { builder } from '../schema/builder.ts';
import { CheckTypeEnum, RuleTypeEnum } from '../schema/catalogue.ts';
import { RecipeChanges, RecipeConnection, RecipeInput, RecipeType } from '../schema/recipe.ts';
import { importRecipe } from '../services/recipes/import-recipe.ts';
import {
  createRecipe,
  deleteRecipe,
  findRecipe,
  listRecipes,
  reorderRecipe,
  toggleRecipe,
  updateRecipe,
} from '../services/recipes/recipes.ts';

const ID = { required: true, description: 'The recipe.' } as const;

builder.queryFields((t) => ({
  recipe: t.field({
    type: RecipeType,
    nullable: true,
    description: 'One recipe, or null if there is none with the id.',
    args: { id: t.arg.id(ID) },
    resolve: (_root, { id }, context) => findRecipe(context, id),
  }),
  recipes: t.connection(
    {
      type: RecipeType,
      description: 'All recipes, by name.',
      args: {
        search: t.arg.string({ description: 'Only those whose name holds this text, in any case.' }),
        active: t.arg.boolean({ description: 'Only those that are active, or only those that are not.' }),
        column: t.arg.string({ description: 'Only those with a rule or a check on this column.' }),
        ruleType: t.arg({ type: RuleTypeEnum, description: 'Only those with a rule of this type.' }),
        checkType: t.arg({ type: CheckTypeEnum, description: 'Only those with a check of this type.' }),
      },
      resolve: (_root, args, context) => listRecipes(context, args),
    },
    RecipeConnection,
  ),
}));

builder.mutationFields((t) => ({
  createRecipe: t.field({
    type: RecipeType,
    description: 'Creates a recipe from rules and checks that exist.',
    args: { input: t.arg({ type: RecipeInput, required: true, description: 'The recipe.' }) },
    resolve: (_root, { input }, context) => createRecipe(context, input),
  }),
  importRecipe: t.field({
    type: RecipeType,
    description:
      'Creates a recipe with its rules and checks from a file. One of the same name is replaced, and keeps its id. ' +
      'Other recipes do not change.',
    args: { text: t.arg.string({ required: true, description: 'A recipe with a name, in YAML or JSON.' }) },
    resolve: (_root, { text }, context) => importRecipe(context, text),
  }),
  updateRecipe: t.field({
    type: RecipeType,
    description: 'Changes a recipe, or which rules and checks it has.',
    args: { id: t.arg.id(ID), input: t.arg({ type: RecipeChanges, required: true, description: 'What to change.' }) },
    resolve: (_root, { id, input }, context) => updateRecipe(context, id, input),
  }),
  toggleRecipe: t.field({
    type: RecipeType,
    description: 'Switches a recipe on or off.',
    args: { id: t.arg.id(ID), active: t.arg.boolean({ description: 'By default, the opposite of now.' }) },
    resolve: (_root, { id, active }, context) => toggleRecipe(context, id, active),
  }),
  reorderRecipeRules: t.field({
    type: RecipeType,
    description: 'Lets some or all of a recipe’s rules trade places.',
    args: {
      id: t.arg.id(ID),
      ruleIds: t.arg.idList({ required: true, description: 'The rules, in their new order.' }),
    },
    resolve: (_root, { id, ruleIds }, context) => reorderRecipe(context, id, 'rule', ruleIds),
  }),
  reorderRecipeChecks: t.field({
    type: RecipeType,
    description: 'Lets some or all of a recipe’s checks trade places.',
    args: {
      id: t.arg.id(ID),
      checkIds: t.arg.idList({ required: true, description: 'The checks, in their new order.' }),
    },
    resolve: (_root, { id, checkIds }, context) => reorderRecipe(context, id, 'check', checkIds),
  }),
  deleteRecipe: t.id({
    description: 'Deletes a recipe, with its imported rules and checks that no other recipe has, and returns its id.',
    args: { id: t.arg.id(ID) },
    resolve: (_root, { id }, context) => deleteRecipe(context, id),
  }),
}));
