import { isUtf8 } from 'node:buffer';
import { RowsmithError } from '../domain/errors.ts';

interface Kind {
  what: string;
  /** Matches the start of the file, one character a byte, after any byte-order mark. */
  signature: RegExp;
  fix?: string;
}

const SAVE_AS_CSV = 'Save the sheet as "CSV UTF-8".';
const UNPACK = 'Unpack it first.';

/* oxlint-disable no-control-regex -- signatures are bytes */
const KINDS: Kind[] = [
  {
    what: 'a workbook or a zip archive',
    signature: /^PK(\x03\x04|\x05\x06)/,
    fix: `${SAVE_AS_CSV} Unpack an archive.`,
  },
  { what: 'a workbook or another Office file', signature: /^\xD0\xCF\x11\xE0/, fix: SAVE_AS_CSV },
  { what: 'compressed with gzip', signature: /^\x1F\x8B/, fix: UNPACK },
  { what: 'an archive', signature: /^(BZh\d1AY&SY|\xFD7zXZ|\x28\xB5\x2F\xFD|7z\xBC\xAF|Rar!\x1A)/, fix: UNPACK },
  { what: 'a Parquet file', signature: /^PAR1\x15/ },
  { what: 'a PDF document', signature: /^%PDF-\d/ },
  { what: 'an RTF document', signature: /^\{\\rtf/ },
  { what: 'a picture', signature: /^(\x89PNG|\xFF\xD8\xFF|GIF8[79]a)/ },
  { what: 'HTML or XML', signature: /^\s*<(\?xml|!doctype|!--|html|table|meta|[\w:]+(\s[^<>]*)?>\s*<)/i },
  // A header such as `[id],[name]` or `[2024] sales` is not JSON.
  { what: 'JSON', signature: /^\s*(\{\s*("|\}\s*$)|\[\s*([{["]|\]\s*$|(-?[\d.]+|true|false|null)\s*,))/ },
  { what: 'a NEM12 or NEM13 meter file', signature: /^\s*("?100"?,"?NEM1[23]|2[05]0,\w{10},.*\r?\n[35]00,\d{8},)/ },
];

const CONTROLS = /[\x00-\x08\x0E-\x19\x1C-\x1F]/g;
const WIDE_TEXT = /^(\xFF\xFE|\xFE\xFF|\0\0\xFE\xFF|(?:[^\0]\0){4}|(?:\0[^\0]){4})/;
/* oxlint-enable no-control-regex */

/** UTF-16 or UTF-32, by its byte-order mark or by a NUL in every second byte. */
export const isWideText = (head: Buffer): boolean => WIDE_TEXT.test(head.toString('latin1', 0, 8));

function kindOf(head: Buffer): Omit<Kind, 'signature'> | undefined {
  const text = head.toString('latin1').replace(/^\xEF\xBB\xBF/, '');
  const known = KINDS.find(({ signature }) => signature.test(text));
  if (known || isWideText(head)) return known;
  // Text may hold a stray control character, and text in a legacy encoding is no UTF-8, but seldom both.
  const controlShare = (text.match(CONTROLS)?.length ?? 0) / text.length;
  return controlShare > (isUtf8(head) ? 0.3 : 0.02) ? { what: 'not text' } : undefined;
}

/** Text that is in none of the formats that would only look like a delimited table. */
export const isPlainText = (head: Buffer): boolean => kindOf(head) === undefined;

export function unsupportedFile(name: string, head: Buffer): RowsmithError {
  const { what = 'of an unknown kind', fix = 'Export the table as CSV.' } = kindOf(head) ?? {};
  return new RowsmithError('UNSUPPORTED_FILE_TYPE', {
    problem: `The content of ${name} is ${what}, and Rowsmith reads delimited text, such as CSV.`,
    fix,
  });
}
