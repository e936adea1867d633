import { StringDecoder } from 'node:string_decoder';
import { rowTooLarge, type Limits } from '../../domain/limits.ts';
import type { InputFile } from '../input-file.ts';

export interface Line {
  number: number;
  text: string;
}

// Old tools end a file with Ctrl-Z. A byte-order mark counts as a space, also where files were joined.
// oxlint-disable-next-line no-control-regex
const BLANK = /^(?:[\s,"\x1A]*|sep=,)$/;
/** Where files were joined, and the first had no last line end. */
const NEXT_FILE = /(?=100,NEM12,)/;

/** The lines that hold more than padding, a batch at a time. No quoted field spans two. */
export async function* filledLines(file: InputFile, limits: Limits): AsyncGenerator<Line[]> {
  const decoder = new StringDecoder();
  let count = 0;
  let rest = '';

  function assertFits(text: string): void {
    if (text.length * 3 > limits.maxRowBytes && Buffer.byteLength(text) > limits.maxRowBytes)
      throw rowTooLarge(`Line ${count + 1} of ${file.name}`, limits);
  }

  function numbered(texts: string[]): Line[] {
    const lines: Line[] = [];
    for (const text of texts) {
      assertFits(text);
      count++;
      for (const part of text.startsWith('900') ? text.split(NEXT_FILE) : [text])
        if (!BLANK.test(part)) lines.push({ number: count, text: part.trim() });
    }
    return lines;
  }

  for await (const chunk of file.chunks()) {
    // A CR at the very end may be half of a CRLF.
    const texts = (rest + decoder.write(chunk)).split(/\r\n|\n|\r(?!$)/);
    rest = texts.pop()!;
    yield numbered(texts);
    assertFits(rest);
  }
  yield numbered([rest]);
}

const FIELD = /(?:^|,)(?:\s*"((?:[^"]|"")*)"\s*(?=,|$)|([^,]*))/g;

/** A line's fields, without quotes, outer spaces, or the empty ones that a spreadsheet pads it with. */
export function fieldsOf(text: string): string[] {
  const fields = /[\s"]/.test(text)
    ? Array.from(` ${text}`.matchAll(FIELD), ([, quoted, bare = '']) => (quoted?.replaceAll('""', '"') ?? bare).trim())
    : text.split(',');
  while (fields.at(-1) === '') fields.pop();
  return fields;
}
