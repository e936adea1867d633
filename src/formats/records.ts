import { writeFile } from 'node:fs/promises';
import { RowsmithError } from '../domain/errors.ts';
import { DEFAULT_LIMITS, rowTooLarge, tooManyColumns, type Limits } from '../domain/limits.ts';
import { uniqueNames } from '../domain/names.ts';
import { list, sql } from '../domain/sql.ts';
import { cell, cellName, type Column, type DeclaredType } from '../domain/table.ts';
import type { DuckDbSession } from '../runtime/duckdb-session.ts';
import { scratchPath } from './input-file.ts';
import type { Consume } from './reader.ts';
import { withoutRejectionColumns } from './resent-rows.ts';

interface Key {
  index: number;
  types: Set<DeclaredType>;
}

const invalid = (path: (string | number)[], problem: string, fix: string) =>
  new RowsmithError('INVALID_INPUT', { problem, fix, field: ['records', ...path.map(String)] });

/** A JavaScript number writes such an integer with zeros for the digits that it has lost. */
const mayBeRounded = (value: number) =>
  !Number.isFinite(value) || (!Number.isSafeInteger(value) && /^-?\d+$/.test(String(value)));

/** A number whose digits a JavaScript number would change comes as `JSON.rawJSON`. */
function toCell(value: unknown, record: number, key: string): { text: string; type: DeclaredType } {
  const refuse = (problem: string, fix: string) =>
    invalid([record, key], `In record ${record + 1}, "${key}" ${problem}.`, fix);
  if (typeof value === 'boolean') return { text: String(value), type: 'BOOLEAN' };
  if (typeof value === 'string') {
    if (value.isWellFormed()) return { text: value, type: 'STRING' };
    throw refuse('holds half of a surrogate pair', 'Send whole characters.');
  }
  if (typeof value === 'number' && mayBeRounded(value))
    throw refuse('is a number with more digits than JSON parsing is sure to keep', 'Send it as a string.');
  if (typeof value !== 'number' && !JSON.isRawJSON(value))
    throw refuse('is a nested value', 'Send flat records, or the value as a string.');
  const text = JSON.stringify(value);
  return { text, type: /^-?\d+$/.test(text) ? 'INTEGER' : 'DECIMAL' };
}

/** One line of JSON, with positional keys and values as text. Adds what it meets to `keys`. */
function toLine(record: unknown, index: number, keys: Map<string, Key>, limits: Limits): string {
  if (typeof record !== 'object' || record === null || Array.isArray(record))
    throw invalid([index], `Record ${index + 1} is not an object.`, 'Send records such as {"id": 1}.');
  const cells: Record<string, string> = {};
  let size = 0;
  for (const [name, value] of Object.entries(record)) {
    if (!keys.has(name)) keys.set(name, { index: keys.size, types: new Set() });
    if (keys.size > limits.maxColumns) throw tooManyColumns('The list of records', limits);
    if (value === null || value === undefined) continue;
    const key = keys.get(name)!;
    const { text, type } = toCell(value, index, name);
    key.types.add(type);
    cells[cellName(key.index)] = text;
    size += Buffer.byteLength(text);
  }
  if (size > limits.maxRowBytes) throw rowTooLarge(`Record ${index + 1}`, limits);
  return `${JSON.stringify(cells)}\n`;
}

function toColumns(keys: Map<string, Key>): { columns: Column[]; notes: string[] } {
  const names = uniqueNames([...keys].map(([name, { index }]) => name.toWellFormed() || `column_${index + 1}`));
  const notes: string[] = [];
  const columns = [...keys.values()].map(({ index, types }): Column => {
    const name = names[index]!;
    const [type = 'STRING', ...others] = types.has('DECIMAL') ? types.difference(new Set(['INTEGER'])) : types;
    if (others.length === 0) return { name, type };
    notes.push(`The column "${name}" mixes JSON types, so all its values are read as strings.`);
    return { name, type: 'STRING' };
  });
  return { columns, notes };
}

/** Reads a list of flat JSON records that is already parsed. The table lasts until `consume` ends. */
export async function readRecords<T>(
  session: DuckDbSession,
  records: unknown,
  consume: Consume<T>,
  limits: Limits = DEFAULT_LIMITS,
): Promise<T> {
  if (!Array.isArray(records)) throw invalid([], 'The records are not a list.', 'Send a list such as [{"id": 1}].');
  const keys = new Map<string, Key>();
  const lines = records.map((record, index) => toLine(record, index, keys, limits));
  if (keys.size === 0) throw invalid([], 'There is no record with a key.', 'Send a list such as [{"id": 1}].');

  await using cleanUp = new AsyncDisposableStack();
  const path = scratchPath(session, cleanUp);
  await writeFile(path, lines.join(''));
  const longest = lines.reduce((most, line) => Math.max(most, Buffer.byteLength(line)), 2 ** 20);
  const { columns, notes } = toColumns(keys);
  const relation = sql`read_json(${path}, format = 'newline_delimited', records = true, hive_partitioning = false,
    maximum_object_size = ${longest}, columns = {${list(columns.map((_, index) => sql`${cell(index)}: 'VARCHAR'`))}})`;
  return await withoutRejectionColumns(consume)(
    { columns, relation, hasFaults: false, numbered: false },
    { format: 'json', delimiter: null, headerRow: null, sheet: null, notes },
  );
}
