import type { Reader } from '../reader.ts';

// The magic number, or that of an encrypted file, and then what no header such as `PAR1,PAR2` holds.
// oxlint-disable-next-line no-control-regex -- a signature is bytes
const SIGNATURE = /^PAR[1E].{0,3}[\0-\x08\x0E-\x1F]/s;

export const parquetReader: Reader = {
  formats: ['parquet'],
  isText: false,
  recognizes: (head) => SIGNATURE.test(head.toString('latin1', 0, 8)),
  read: async (...given) => (await import('./read.ts')).readParquet(...given),
};
