import { isUtf8 } from 'node:buffer';
import type { Limits } from '../../domain/limits.ts';
import type { InputFile } from '../input-file.ts';
import type { Layout } from './layout.ts';

// V8 makes larger strings much more slowly.
const STEP_BYTES = 64 * 1024;

/**
 * Regular rows are UTF-8, of the right width, not blank, and end alike. Plain ones also let a thread that starts at
 * any byte find the next row: no value holds a line break, or a quote that could pass for an opening one.
 */
export type Regularity = 'plain' | 'regular' | 'unknown';

type Shape = Pick<Layout, 'delimiter' | 'lineEnd' | 'width'>;

/** A row that fits in a step is within the limit. */
export const stepBytes = ({ maxRowBytes }: Limits): number => Math.min(STEP_BYTES, maxRowBytes);

/** Matches a run of rows. */
function rowsPattern({ delimiter, lineEnd, width }: Shape, regularity: Regularity): RegExp {
  const separator = RegExp.escape(delimiter);
  const [inQuotes, bare] =
    regularity === 'plain'
      ? [String.raw`[^"\r\n]*(?<!${separator} ?)`, String.raw`[^"${separator}\r\n]*`]
      : ['[^"]*', String.raw`(?! ?")[^${separator}\r\n]*`];
  const field = `(?:"${inQuotes}(?:""${inQuotes})*"|${bare})`;
  // In a single column, `""` is a null.
  const notBlank = width > 1 ? `(?![ "${separator}]*${lineEnd})` : `(?!${lineEnd})`;
  return new RegExp(`(?:${notBlank}${field}(?:${separator}${field}){${width - 1}}${lineEnd})*`, 'y');
}

/** Makes a function that tells how much of a text, from its start, is plain rows. */
export function plainLength(shape: Shape): (text: string) => number {
  const pattern = rowsPattern(shape, 'plain');
  return (text) => {
    pattern.lastIndex = 0;
    pattern.test(text);
    return pattern.lastIndex;
  };
}

/** Vouches for the data rows of most files, in a fifth of the time that a look at each row takes. */
export async function surveyRows(file: InputFile, layout: Layout, limits: Limits): Promise<Regularity> {
  const [plain, regular] = [rowsPattern(layout, 'plain'), rowsPattern(layout, 'regular')];
  let isPlain = true;

  function regularLength(bytes: Buffer): number {
    const text = bytes.toString('latin1');
    plain.lastIndex = 0;
    if (isPlain) plain.test(text);
    regular.lastIndex = plain.lastIndex;
    regular.test(text);
    isPlain &&= regular.lastIndex === plain.lastIndex;
    return isUtf8(bytes.subarray(0, regular.lastIndex)) ? regular.lastIndex : 0;
  }

  const step = stepBytes(limits);
  let unfinished = Buffer.alloc(0);
  for await (const chunk of file.chunks(layout.body.start))
    for (let start = 0; start < chunk.length;) {
      const end = start + step - unfinished.length;
      const bytes = Buffer.concat([unfinished, chunk.subarray(start, end)]);
      unfinished = bytes.subarray(regularLength(bytes));
      if (unfinished.length === step) return 'unknown';
      start = end;
    }
  const last = Buffer.concat([unfinished, Buffer.from(layout.lineEnd)]);
  if (unfinished.length > 0 && regularLength(last) < last.length) return 'unknown';
  return isPlain ? 'plain' : 'regular';
}
