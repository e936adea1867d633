import type { Reader } from '../reader.ts';

const HEADER = /^100,NEM12\b/i;
/** Enough of a 200 and a 300 record that no ordinary table has them, for a file whose start is lost or odd. */
const FIRST_DAY = /^200,(?:[^,\r\n]*,){7}\d\d?(?:,[^\r\n]*)?[\r\n]+300,[^,\r\n]*,(?:[\d.]*,){3}/m;
const DAY_ALONE = /^300,[12]\d{7},(?:[\d.]+,){48,288}[AEFNSV]\d*(?:,|$)/m;

export const nem12Reader: Reader = {
  formats: ['nem12'],
  isText: true,
  recognizes(head) {
    const text = String(head)
      .replaceAll(/[" ]/g, '')
      .replace(/^[\s,]+/, '');
    return HEADER.test(text) || FIRST_DAY.test(text) || DAY_ALONE.test(text);
  },
  read: async (...given) => (await import('./read.ts')).readNem12(...given),
};
