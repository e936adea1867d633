import { crc32, deflateRawSync } from 'node:zlib';
import * as xlsx from '@e965/xlsx';

const bytesOf = (...fields) =>
  Buffer.concat(fields.map(([size, value]) => Buffer.from(Uint32Array.of(value).buffer, 0, size)));

/** A zip of these parts, in this order. */
export function zip(parts) {
  const [bodies, listing] = [[], []];
  let offset = 0;
  for (const [path, content] of Object.entries(parts)) {
    const [name, plain] = [Buffer.from(path), Buffer.from(content)];
    const packed = deflateRawSync(plain);
    const sizes = bytesOf([4, crc32(plain)], [4, packed.length], [4, plain.length], [2, name.length], [2, 0]);
    const header = Buffer.concat([bytesOf([2, 20], [2, 0], [2, 8], [4, 0]), sizes]);
    bodies.push(Buffer.from('PK\x03\x04'), header, name, packed);
    listing.push(Buffer.from('PK\x01\x02\x14\0'), header, Buffer.alloc(10), bytesOf([4, offset]), name);
    offset += 30 + name.length + packed.length;
  }
  const [list, count] = [Buffer.concat(listing), Object.keys(parts).length];
  const end = bytesOf([4, 0], [2, count], [2, count], [4, list.length], [4, offset], [2, 0]);
  return Buffer.concat([...bodies, list, Buffer.from('PK\x05\x06'), end]);
}

const TYPES = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
const related = (...targets) =>
  `<Relationships>${targets.map(([type, target], index) => `<Relationship Id="r${index}" Type="${TYPES}/${type}" Target="${target}"/>`).join('')}</Relationships>`;

/** The parts of a workbook with one sheet, from the XML of its rows and of whatever else a test is about. */
export const parts = (rows, { before = '', after = '', strings = '', styles = '', book = '' } = {}) => ({
  '_rels/.rels': related(['officeDocument', 'xl/workbook.xml']),
  'xl/workbook.xml': `<workbook xmlns:r="${TYPES}"><sheets><sheet name="Data" r:id="r0"/></sheets>${book}</workbook>`,
  'xl/_rels/workbook.xml.rels': related(
    ['worksheet', 'worksheets/sheet1.xml'],
    ['sharedStrings', 'sharedStrings.xml'],
    ['styles', 'styles.xml'],
  ),
  'xl/worksheets/sheet1.xml': `<worksheet>${before}<sheetData>${rows}</sheetData>${after}</worksheet>`,
  'xl/sharedStrings.xml': `<sst>${strings}</sst>`,
  'xl/styles.xml': `<styleSheet>${styles}</styleSheet>`,
});

export const textRow = (...values) =>
  `<row>${values.map((value) => `<c t="inlineStr"><is><t>${value}</t></is></c>`).join('')}</row>`;

/** A workbook that SheetJS wrote. A sheet is its rows, or `{ rows, merges, hidden, … }`. */
export function workbook(bookType, sheets, { date1904 = false } = {}) {
  const book = xlsx.utils.book_new();
  book.Workbook = { WBProps: { date1904 }, Sheets: [] };
  for (const [name, given] of Object.entries(sheets)) {
    const { rows, merges = [], hidden = false, ...rest } = Array.isArray(given) ? { rows: given } : given;
    const sheet = {
      ...xlsx.utils.aoa_to_sheet(rows),
      '!merges': merges.map((range) => xlsx.utils.decode_range(range)),
      ...rest,
    };
    xlsx.utils.book_append_sheet(book, sheet, name);
    book.Workbook.Sheets.push({ name, Hidden: hidden ? 1 : 0 });
  }
  return xlsx.write(book, { bookType, type: 'buffer', bookSST: true });
}

/** A compound file with one stream. */
export function compoundFile(name, content) {
  const container = xlsx.CFB.utils.cfb_new();
  xlsx.CFB.utils.cfb_add(container, name, content);
  return xlsx.CFB.write(container, { type: 'buffer' });
}

/** The records of an .xls file. */
export const recordsOf = (file) =>
  Buffer.from(xlsx.CFB.find(xlsx.CFB.read(file, { type: 'buffer' }), '/Workbook').content);
