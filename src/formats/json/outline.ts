import { nestedTooDeeply, tooManyColumns, type Limits } from '../../domain/limits.ts';
import { quoted } from '../../domain/wording.ts';
import type { Cursor, Position } from './cursor.ts';
import { canBeRow } from './record-text.ts';
import { syntaxFault } from './syntax.ts';

/** What an object holds, by the keys that lead there, joined with dots. */
export interface Outline {
  arraysOfObjects: { name: string; position: Position }[];
  others: string[];
  /** These are among the others too. */
  emptyArrays: string[];
}

/** Yields at each item of the array or object that the cursor is at, for the caller to step over it. */
export async function* itemsOf(cursor: Cursor, open: string, close: string): AsyncGenerator<void> {
  await cursor.take(open);
  if ((await cursor.peek()) === close) await cursor.take(close);
  else
    do yield;
    while ((await cursor.take(',', close)) === ',');
}

/** The next value, which must be valid JSON. */
export async function validValue(cursor: Cursor): Promise<{ text: string; isRecord: boolean }> {
  await cursor.peek();
  const { line } = cursor;
  const text = await cursor.value();
  const fault = syntaxFault(text);
  if (fault === undefined) return { text, isRecord: canBeRow(text) };
  const found = quoted(text.slice(fault, fault + 20).split(/[\r\n]/)[0]!);
  throw cursor.malformed(`is not valid JSON at ${found}`, line + text.slice(0, fault).split('\n').length - 1);
}

/** Steps over an object of any size, and finds the arrays in it that may be the table. */
export async function outlineObject(cursor: Cursor, fileName: string, limits: Limits): Promise<Outline> {
  const { arraysOfObjects, others, emptyArrays }: Outline = { arraysOfObjects: [], others: [], emptyArrays: [] };

  async function array(name: string): Promise<void> {
    const { position } = cursor;
    let [objects, items] = [0, 0];
    for await (const _ of itemsOf(cursor, '[', ']')) {
      items++;
      if ((await cursor.value()).startsWith('{')) objects++;
    }
    if (objects > 0 && objects * 2 >= items) arraysOfObjects.push({ name, position });
    else others.push(name);
    if (items === 0) emptyArrays.push(name);
  }

  async function object(prefix: string, depth: number): Promise<void> {
    if (depth > limits.maxNesting) throw nestedTooDeeply(fileName, limits);
    for await (const _ of itemsOf(cursor, '{', '}')) {
      const { text } = await validValue(cursor);
      if (!text.startsWith('"')) throw cursor.malformed('lacks a key in double quotes');
      const name = prefix + (JSON.parse(text) as string);
      await cursor.take(':');
      const start = await cursor.peek();
      if (start === '{') await object(`${name}.`, depth + 1);
      else if (start === '[') await array(name);
      else await validValue(cursor).then(() => others.push(name));
      if (arraysOfObjects.length + others.length > limits.maxColumns) throw tooManyColumns(fileName, limits);
    }
  }

  await object('', 1);
  return { arraysOfObjects, others, emptyArrays };
}
