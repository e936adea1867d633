import { isDeepStrictEqual } from 'node:util';
import { Document, isNode, isScalar, LineCounter, parseDocument, visit, type ScalarTag } from 'yaml';
import { z } from 'zod';
import { checkKind } from '../checks/registry.ts';
import { RowsmithError } from '../errors.ts';
import { gateSchema } from '../gate.ts';
import { ruleKind } from '../rules/registry.ts';
import { emptyRecipe, parseRecipe, type Recipe } from './recipe.ts';

const LONGEST_TEXT = 4 * 1024 * 1024;

// With the failsafe schema every value is the text that was typed: `007`, `NO` and `1.10` stay so. This adds null.
const bareNull: ScalarTag = { tag: 'tag:yaml.org,2002:null', default: true, test: /^null$/, resolve: () => null };

const notYaml = (problem: string) =>
  new RowsmithError('INVALID_RECIPE', {
    problem: `The recipe is not valid YAML or JSON: ${problem}.`,
    fix: "Check the indentation, leave a space after each colon, and put single quotes round '*', patterns, and text with a comma or a #.",
  });

function parseYaml(text: string) {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number) => lineCounter.linePos(offset).line;
  const document = parseDocument(text, {
    schema: 'failsafe',
    customTags: [bareNull],
    stringKeys: true,
    prettyErrors: false,
    uniqueKeys: false,
    lineCounter,
  });
  return { document, lineAt };
}

function valueOf(document: Document): unknown {
  try {
    return document.toJS();
  } catch (error) {
    // An alias that names nothing, or aliases that multiply.
    throw notYaml(error instanceof Error ? error.message : String(error));
  }
}

/** Parses a recipe file, in YAML or JSON. An error gives the line. */
export function parseRecipeText(text: string): Recipe {
  if (text.length > LONGEST_TEXT)
    throw new RowsmithError('LIMIT_EXCEEDED', {
      problem: 'The recipe is larger than 4 MB.',
      fix: 'Make sure that it is the recipe, not the data.',
    });
  const { document, lineAt } = parseYaml(text);
  // An unknown tag is only a warning, but `!important` read as a tag would lose the value.
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) throw notYaml(`${fault.message}, on line ${lineAt(fault.pos[0])}`);
  refuseSlips(document, lineAt);

  const given = valueOf(document);
  try {
    return parseRecipe(given);
  } catch (error) {
    throw withLine(error, text);
  }
}

/** Starts the message of an error about a place in a recipe file with the line of that place. */
export function withLine(error: unknown, text: string): unknown {
  if (!(error instanceof RowsmithError) || !error.field?.length) return error;
  const { field } = error;
  const { document, lineAt } = parseYaml(text);
  const node = field.map((_, cut) => document.getIn(field.slice(0, field.length - cut), true)).find(isNode);
  if (node?.range) error.message = `Line ${lineAt(node.range[0])}: ${error.message}`;
  return error;
}

/** Refuses what is valid YAML but loses a value. The parser's own test for repeats takes minutes on many mappings. */
function refuseSlips(document: Document, lineAt: (offset: number) => number): void {
  visit(document, {
    Map(_, map) {
      const seen = new Set<string>();
      for (const { key, value } of map.items) {
        if (!isNode(key)) continue;
        const name = key.toString();
        if (seen.has(name)) throw notYaml(`the key ${name} is given twice, on line ${lineAt(key.range?.[0] ?? 0)}`);
        seen.add(name);
        // `{ M:Male }` and `{ 1: Smith, John }` have a key alone, and in `to: #N/A` the value is a comment.
        if (
          value === null ||
          (isScalar(value) && value.source === '' && value.type === 'PLAIN' && /^\S/.test(value.comment ?? ''))
        )
          throw notYaml(`${name} has no value, on line ${lineAt(key.range?.[0] ?? 0)}`);
      }
    },
  });
}

function withoutDefaults(given: object, { shape }: { shape: z.ZodRawShape }): object {
  const isDefault = ([key, value]: [string, unknown]) =>
    shape[key] && isDeepStrictEqual(z.safeParse(shape[key], undefined).data, value);
  return Object.fromEntries(Object.entries(given).filter((entry) => !isDefault(entry)));
}

/** The recipe as a person would write it: no defaults, and a line for each rule and check. */
export function recipeToYaml(recipe: Recipe): string {
  const sections = Object.entries({
    ...recipe,
    rules: recipe.rules.map((rule) => withoutDefaults(rule, ruleKind(rule.type).schema)),
    checks: recipe.checks.map((check) => withoutDefaults(check, checkKind(check.type).schema)),
    gate: withoutDefaults(recipe.gate, gateSchema),
  }).filter(([key, value]) => !isDeepStrictEqual(value, key === 'gate' ? {} : emptyRecipe[key as keyof Recipe]));

  const document = new Document(Object.fromEntries(sections), { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      // A value is read back as typed, so a plain number needs no quotes.
      if (typeof node.value === 'string' && /^-?\d/.test(node.value) && String(Number(node.value)) === node.value)
        node.value = Number(node.value);
    },
    Collection(_, node, path) {
      // The document, its map, a pair and that pair's list stand above a rule or a check.
      if (path.length >= 4) node.flow = true;
    },
  });
  return document.toString({ lineWidth: 120, singleQuote: true });
}
