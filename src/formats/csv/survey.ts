import type { InputFile } from '../input-file.ts';
import type { Layout } from './layout.ts';

const LONGEST_CARRY = 1024 * 1024;

/**
 * Whether the rows may hold something that DuckDB passes over without an error: a blank row, or two quoted pieces in
 * one field, which it reads from `"a" "b"` as `a b`. It errs towards yes, and is much quicker than an inspection.
 */
export async function mayHideOddities(file: InputFile, { delimiter, lineEnd, body }: Layout): Promise<boolean> {
  const oddity = new RegExp(`" +"|${lineEnd}[ "${RegExp.escape(delimiter)}]*${lineEnd}`);
  let lastLine: string = lineEnd;
  for await (const chunk of file.chunks(body.start)) {
    const text = lastLine + chunk.toString('latin1');
    if (oddity.test(text)) return true;
    lastLine = text.slice(text.lastIndexOf(lineEnd));
    if (lastLine.length > LONGEST_CARRY) return true;
  }
  return lastLine !== lineEnd && oddity.test(lastLine + lineEnd);
}
