import { z } from 'zod';
import type { CheckScope } from './checks/define-check.ts';
import { checkKinds } from './checks/registry.ts';
import type { Kind } from './kind.ts';
import { ruleKinds } from './rules/registry.ts';

export interface CatalogueEntry {
  type: string;
  description: string;
  /** A whole rule or check, as a recipe would hold it. */
  example: Record<string, unknown>;
  /** The JSON Schema of the parameters that are its own. */
  paramsSchema: z.core.JSONSchema.BaseSchema;
  /** The JSON Schema of the parameters that it shares with other types: `column`, `severity`, `onError` and so on. */
  optionsSchema: z.core.JSONSchema.BaseSchema;
}

function jsonSchema(shape: z.ZodRawShape): z.core.JSONSchema.BaseSchema {
  const schema = z.toJSONSchema(z.strictObject(shape), { io: 'input' });
  // Zod gives no default for a schema that converts its input, and counts it as optional.
  const properties = Object.entries(shape).map(([name, param]) => {
    const { success, data } = z.safeParse(param, undefined);
    return {
      name,
      required: !success,
      schema: { ...(schema.properties?.[name] as object), ...(data !== undefined && { default: data }) },
    };
  });
  return {
    ...schema,
    properties: Object.fromEntries(properties.map(({ name, schema: property }) => [name, property])),
    required: properties.filter(({ required }) => required).map(({ name }) => name),
  };
}

const entryFor = ({ name, description, example, params, options }: Kind<never>): CatalogueEntry => ({
  type: name,
  description,
  example: { type: name, ...example },
  paramsSchema: jsonSchema(params),
  optionsSchema: jsonSchema(options),
});

export const ruleCatalogue: CatalogueEntry[] = ruleKinds.map(entryFor);

export const checkCatalogue: (CatalogueEntry & { scope: CheckScope; rateName: string | undefined })[] = checkKinds.map(
  (kind) => ({
    ...entryFor(kind),
    scope: kind.scope,
    rateName: kind.rateName,
  }),
);
