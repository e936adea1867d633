import { isUtf8 } from 'node:buffer';
import type { Limits } from '../../domain/limits.ts';
import type { InputFile } from '../input-file.ts';
import type { Layout } from './layout.ts';

// V8 makes larger strings much more slowly.
const STEP_BYTES = 64 * 1024;

/** Matches a run of plain rows. */
function plainRows({ delimiter, lineEnd, width }: Layout): RegExp {
  const separator = RegExp.escape(delimiter);
  const quoted = String.raw`"[^"\r\n]*(?:""[^"\r\n]*)*"`;
  const bare = String.raw`(?! ?")[^${separator}\r\n]*`;
  const field = `(?:${quoted}|${bare})`;
  const notBlank = `(?![ "${separator}]*${lineEnd})`;
  return new RegExp(`(?:${notBlank}${field}(?:${separator}${field}){${width - 1}}${lineEnd})*`, 'y');
}

/**
 * Whether each line after the header is UTF-8 and one whole row that is not blank, as in most files. It takes a fifth
 * of the time of a look at each row. No says nothing: the file may still be regular.
 */
export async function hasOnlyPlainRows(file: InputFile, layout: Layout, limits: Limits): Promise<boolean> {
  const pattern = plainRows(layout);
  // A row that fits in a step is within the limit.
  const step = Math.min(STEP_BYTES, limits.maxRowBytes);
  const plainLength = (bytes: Buffer) => {
    pattern.lastIndex = 0;
    pattern.test(bytes.toString('latin1'));
    return isUtf8(bytes.subarray(0, pattern.lastIndex)) ? pattern.lastIndex : 0;
  };

  let unfinished = Buffer.alloc(0);
  for await (const chunk of file.chunks(layout.body.start))
    for (let start = 0; start < chunk.length;) {
      const end = start + step - unfinished.length;
      const bytes = Buffer.concat([unfinished, chunk.subarray(start, end)]);
      unfinished = bytes.subarray(plainLength(bytes));
      if (unfinished.length === step) return false;
      start = end;
    }
  const last = Buffer.concat([unfinished, Buffer.from(layout.lineEnd)]);
  return unfinished.length === 0 || plainLength(last) === last.length;
}
