import { isUtf8 } from 'node:buffer';
import { RowsmithError } from '../../domain/errors.ts';
import type { InputFile } from '../input-file.ts';
import { isWideText } from '../unsupported.ts';
import { RowScanner } from './row-scanner.ts';

const STEP_BYTES = 256 * 1024;
const MAX_CONTINUATION_BYTES = 3;

const badEncoding = (problem: string, likely: string) =>
  new RowsmithError('BAD_ENCODING', {
    problem,
    fix: `Save it as UTF-8 ("CSV UTF-8" in Excel), or convert it from its encoding, as in: iconv -f ${likely} -t utf-8`,
  });

async function firstBadOffset(file: InputFile, end: number): Promise<number | undefined> {
  for (let start = 0; start < end;) {
    let length = Math.min(STEP_BYTES, end - start);
    const bytes = await file.bytes(start, start + length + MAX_CONTINUATION_BYTES);
    while (length < bytes.length && bytes[length]! >> 6 === 0b10) length++;
    const whole = bytes.subarray(0, length);
    if (!isUtf8(whole)) {
      const mended = Buffer.from(whole.toString());
      return start + mended.findIndex((byte, index) => byte !== whole[index]);
    }
    start += length;
  }
  return undefined;
}

/** Refuses a file that is not UTF-8 up to `end`. */
export async function assertUtf8(file: InputFile, end = file.size): Promise<void> {
  if (isWideText(await file.bytes(0, 8))) throw badEncoding(`The text of ${file.name} is UTF-16, not UTF-8.`, 'utf-16');
  const offset = await firstBadOffset(file, end);
  if (offset === undefined) return;
  const scanner = new RowScanner(',', { start: 0, line: 1 }, () => {});
  for await (const chunk of file.chunks(0, offset)) scanner.push(chunk);
  throw badEncoding(`Line ${scanner.line} of ${file.name} is not UTF-8.`, 'windows-1252');
}
