import type { Readable } from 'node:stream';
import { DEFAULT_LIMITS, type Limits } from '../domain/limits.ts';
import type { ReadOptions } from '../domain/read-options.ts';
import type { DuckDbSession } from '../runtime/duckdb-session.ts';
import { emptyFile } from './file-errors.ts';
import { InputFile } from './input-file.ts';
import type { Consume } from './reader.ts';
import { READERS } from './readers.ts';
import { withoutRejectionColumns } from './resent-rows.ts';
import { unsupportedFile } from './unsupported.ts';

const SIGNATURE_BYTES = 4096;

export interface ReadFileOptions extends ReadOptions {
  limits?: Limits;
  /** What messages call the file. By default, its path. */
  displayName?: string;
}

/** Reads a file, or a stream of one, in the format that its content shows. The table lasts until `consume` ends. */
export async function readFile<T>(
  session: DuckDbSession,
  source: string | Readable,
  { limits = DEFAULT_LIMITS, displayName, ...options }: ReadFileOptions,
  consume: Consume<T>,
): Promise<T> {
  const name = displayName ?? (typeof source === 'string' ? source : 'the input');
  await using file = await InputFile.open(session, source, name);
  const head = await file.bytes(0, SIGNATURE_BYTES);
  if (head.length === file.size && String(head).trim() === '') throw emptyFile(name);
  const reader = READERS.find((candidate) => candidate.recognizes(head));
  if (!reader) throw unsupportedFile(name, head);
  return await reader.read(session, file, { ...options, limits }, withoutRejectionColumns(consume));
}
