const ESCAPE = /\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)/gi;

/** No encoding can hold half of a surrogate pair. */
const hasHalfPair = (text: string) =>
  /\\ud/i.test(text) && text.matchAll(ESCAPE).some(([, half]) => half !== undefined);

/** Whether text is a record, some other JSON that can be no row, or no JSON at all. */
export function kindOfText(text: string): 'record' | 'other' | 'broken' {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null && !Array.isArray(value) && !hasHalfPair(text)
      ? 'record'
      : 'other';
  } catch {
    return 'broken';
  }
}

export const isRecord = (text: string): boolean => kindOfText(text) === 'record';

const BYTE_ORDER_MARK = Buffer.from('\uFEFF');

export const markLength = (head: Buffer): number =>
  head.subarray(0, BYTE_ORDER_MARK.length).equals(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
