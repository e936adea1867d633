import { BUILT_IN_CODES, numberFormat, PLAIN, type NumberFormat } from '../number-format.ts';
import type { Archive } from './archive.ts';
import { parsePart } from './xml.ts';

/** The number format of each cell style, in the order that cells refer to them. */
export async function readStyles(archive: Archive, part: string): Promise<NumberFormat[]> {
  const formats = new Map([...BUILT_IN_CODES].map(([id, code]) => [id, numberFormat(code)]));
  const ids: number[] = [];
  // Named styles and conditional formats have lists of the same elements.
  let list = '';
  await parsePart(archive, part, {
    open(name, { numFmtId, formatCode }) {
      if (name === 'numFmts' || name === 'cellXfs') list = name;
      else if (name === 'numFmt' && list === 'numFmts') formats.set(Number(numFmtId), numberFormat(formatCode));
      else if (name === 'xf' && list === 'cellXfs') ids.push(Number(numFmtId ?? 0));
    },
    close(name) {
      if (name === list) list = '';
    },
  });
  return ids.map((id) => formats.get(id) ?? PLAIN);
}
