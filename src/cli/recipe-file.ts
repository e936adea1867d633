import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import type { Recipe } from '../domain/recipe/recipe.ts';
import { RowsmithError } from '../domain/errors.ts';
import { parseRecipeText } from '../domain/recipe/yaml.ts';
import { cannotRead } from '../formats/file-errors.ts';

// Enough to show the parser that a data file was given by mistake, without holding all of it.
const MOST_BYTES = 16 * 2 ** 20;

async function readStart(path: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
    chunks.push(chunk as Buffer);
    if ((size += (chunk as Buffer).length) > MOST_BYTES) break;
  }
  return Buffer.concat(chunks);
}

export async function readRecipeFile(path: string): Promise<Recipe> {
  const bytes = await readStart(path).catch((error: unknown) => {
    throw cannotRead(path, error);
  });
  // Decoded loosely, a mapping's `é` would silently match nothing.
  if (bytes.length <= MOST_BYTES && !isUtf8(bytes))
    throw new RowsmithError('INVALID_RECIPE', {
      problem: `The recipe ${path} is not UTF-8.`,
      fix: 'Save it as UTF-8.',
    });
  return parseRecipeText(new TextDecoder().decode(bytes));
}
