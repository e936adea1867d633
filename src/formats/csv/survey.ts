import type { InputFile } from '../input-file.ts';
import type { Layout } from './layout.ts';

const LONGEST_CARRY = 1024 * 1024;

/** Text that is rare in a regular file, where DuckDB would pass over a fault without an error. */
function suspects({ delimiter, lineEnd, width }: Layout): (string | RegExp)[] {
  const blankRow = new RegExp(`${lineEnd}[ "${RegExp.escape(delimiter)}]*${lineEnd}`);
  // DuckDB lets another kind through after a separator or a space.
  const otherLineEnd = { '\n': '\r', '\r': '\n', '\r\n': /\r[^\n]|\n(?<!\r\n)/ }[lineEnd];
  // It reads `"a" "b"` as `a b`.
  const twoQuotedPieces = /" +"/;
  return [blankRow, otherLineEnd, twoQuotedPieces, ...(width === 1 ? [delimiter] : [])];
}

/** Whether the rows need an inspection. It errs towards yes, and takes a fraction of an inspection's time. */
export async function mayHideOddities(file: InputFile, layout: Layout): Promise<boolean> {
  const { lineEnd, body } = layout;
  const all = suspects(layout);
  const isSuspect = (text: string) => all.some((one) => (typeof one === 'string' ? text.includes(one) : one.test(text)));

  let lastLine: string = lineEnd;
  for await (const chunk of file.chunks(body.start)) {
    const text = lastLine + chunk.toString('latin1');
    if (isSuspect(text)) return true;
    lastLine = text.slice(text.lastIndexOf(lineEnd));
    if (lastLine.length > LONGEST_CARRY) return true;
  }
  return lastLine !== lineEnd && isSuspect(lastLine + lineEnd);
}
