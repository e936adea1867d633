import { SaxesParser } from 'saxes';
import { rowTooLarge } from '../../../domain/limits.ts';
import { quoted } from '../../../domain/wording.ts';
import { damaged } from '../refusals.ts';
import type { Archive } from './archive.ts';

export type Attributes = Record<string, string | undefined>;

/** Names come without their prefix, so strict and transitional workbooks, and any choice of prefixes, look alike. */
export interface XmlHandler {
  open(name: string, attributes: Attributes): void;
  /** `text` is that of a `v` or a `t`, the elements that hold values. */
  close?(name: string, text: string): void;
}

const DEEPEST = 100;

// Phonetic guides, extensions, and the newer of two alternatives. Each holds elements named like those that count.
const isIgnored = (name: string) => name === 'rPh' || name === 'extLst' || name === 'Choice';
const localName = (name: string) => (name.length > 2 ? name.slice(name.indexOf(':') + 1) : name);

function decoderFor(head: Buffer): InstanceType<typeof TextDecoder> {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[head.toString('hex', 0, 2)];
  return new TextDecoder(encoding ?? 'utf-8', { fatal: true });
}

/** Parses a part, and yields after each piece of it how many bytes it has read so far. */
export async function* parsePieces(archive: Archive, part: string, handler: XmlHandler): AsyncGenerator<number> {
  const parser = new SaxesParser({ position: false, xmlns: false });
  let [depth, ignoredFrom, bytes, bytesAtTag] = [0, 0, 0, 0];
  let text = '';
  let isValue = false;
  const addText = (more: string) => {
    if (isValue) text += more;
  };
  const notXml = (cause?: unknown) => damaged(archive.name, `its part ${quoted(part)} is not valid XML`, cause);

  parser.on('opentag', (tag) => {
    if (++depth > DEEPEST) throw notXml();
    bytesAtTag = bytes;
    if (ignoredFrom > 0) return;
    const name = localName(tag.name);
    isValue = name === 'v' || name === 't';
    text = '';
    if (isIgnored(name)) ignoredFrom = depth;
    else handler.open(name, tag.attributes);
  });
  parser.on('closetag', (tag) => {
    if (ignoredFrom === 0) handler.close?.(localName(tag.name), text);
    if (ignoredFrom === depth--) ignoredFrom = 0;
    isValue = false;
  });
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.on('error', (cause) => {
    throw notXml(cause);
  });

  let decoder: ReturnType<typeof decoderFor> | undefined;
  function decode(chunk: Buffer): string {
    try {
      return (decoder ??= decoderFor(chunk)).decode(chunk, { stream: true });
    } catch (cause) {
      throw notXml(cause);
    }
  }
  for await (const chunk of archive.chunks(part)) {
    bytes += chunk.length;
    parser.write(decode(chunk));
    // The parser holds all that lies between two tags.
    if (bytes - bytesAtTag > archive.limits.maxRowBytes) throw rowTooLarge(`A cell of ${archive.name}`, archive.limits);
    yield bytes;
  }
  parser.close();
}

const LARGEST_LIST = 256 * 2 ** 20;

/** Parses one of the parts that describe the workbook, whose content stays in memory. */
export async function parsePart(archive: Archive, part: string, handler: XmlHandler): Promise<void> {
  for await (const bytes of parsePieces(archive, part, handler))
    if (bytes > LARGEST_LIST)
      throw damaged(archive.name, `its part ${quoted(part)} is larger than any that Excel writes`);
}

export const isTrue = (attribute: string | undefined): boolean => attribute === '1' || attribute === 'true';

/** A workbook writes a character that XML cannot hold as `_x000D_`, and the underscore of such text as `_x005F_`. */
export const unescaped = (text: string): string =>
  text.includes('_x')
    ? text.replaceAll(/_x([\dA-Fa-f]{4})_/g, (_, code: string) => String.fromCodePoint(Number.parseInt(code, 16)))
    : text;
