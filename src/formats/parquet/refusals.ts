import { RowsmithError } from '../../domain/errors.ts';
import type { InputFile } from '../input-file.ts';

const encrypted = (name: string, cause?: unknown) =>
  new RowsmithError('UNSUPPORTED_FILE_TYPE', {
    problem: `${name} is an encrypted Parquet file.`,
    fix: 'Export it without encryption.',
    cause,
  });

/** A Parquet file ends with its index and then its magic number. */
export async function assertWhole(file: InputFile): Promise<void> {
  if (String(await file.bytes(0, 4)) === 'PARE') throw encrypted(file.name);
  if (String(await file.bytes(file.size - 4, file.size)) === 'PAR1') return;
  throw new RowsmithError('MALFORMED_FILE', {
    problem: `${file.name} is a Parquet file that is cut short.`,
    fix: 'Check that it was saved or sent in full.',
  });
}

/** Explains DuckDB's failure to read the file, whose own message holds temporary paths. */
export function unreadable(name: string, cause: unknown): unknown {
  if (cause instanceof RowsmithError || !(cause instanceof Error) || !/^[\w ]+ Error: /.test(cause.message))
    return cause;
  const message = cause.message.replaceAll(/(["'])\S*\/.*?\1/g, '');
  if (/encrypt/i.test(message)) return encrypted(name, cause);
  if (/unsupported|not implemented|not supported/i.test(message))
    return new RowsmithError('UNSUPPORTED_FILE_TYPE', {
      problem: `${name} uses a Parquet type, encoding or compression that Rowsmith does not read.`,
      fix: 'Export it again with the usual settings, such as Snappy or Zstandard.',
      cause,
    });
  const what = /UTF-?8/i.test(message) ? 'holds text that is not UTF-8' : 'is damaged';
  return new RowsmithError('MALFORMED_FILE', {
    problem: `${name} is a Parquet file that ${what}.`,
    fix: 'Export it again, or get a new copy.',
    cause,
  });
}
