import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/domain/limits.ts';
import { readSharedStrings } from '../../../src/formats/excel/xlsx/shared-strings.ts';
import { readFile } from '../../../src/formats/read.ts';
import { duckdb } from '../../support/engine.ts';
import { read, refusal } from '../../support/files.ts';
import { parts, textRow, zip } from './workbooks.ts';

const withCell = (xml, more) => parts(`${textRow('id', 'value')}<row><c><v>1</v></c>${xml}</row>`, more);
const SHEET = 'xl/worksheets/sheet1.xml';
const styles = `<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf/><xf numFmtId="58"/><xf numFmtId="164"/></cellXfs>
  <dxfs><dxf><numFmt numFmtId="164" formatCode="yyyy"/></dxf></dxfs>`;
const strings = '<si><t/></si><si><r><t>東</t></r> <r><t>京</t></r><rPh><t>トウキョウ</t></rPh></si>';

test.each([
  ['<c><f>1-1</f><v>0</v></c>', '0'],
  ['<c t="b"><f>1=2</f><v>0</v></c>', 'false'],
  ['<c t="str"><f>""</f><v></v></c>', null],
  ['<c t="e"><v>#SPILL!</v></c>', '#SPILL!'],
  ['<c t="s"><v>0</v></c>', null],
  ['<c t="s"><v>1</v></c>', '東京'],
  [
    '<c t="inlineStr"><is><r><t>a_x000D_\n</t></r><r><t><![CDATA[<b>]]>&amp;_x005F_x0041_</t></r></is></c>',
    'a\r\n<b>&_x0041_',
  ],
  ['<c t="d"><v>2024-02-29T10:00:00Z</v></c>', '2024-02-29T10:00:00'],
  ['<c s="1"><v>45000</v></c>', '2023-03-15'],
  ['<c s="2"><v>4.5E4</v></c>', '45000'],
  ['<c><v>0x1F</v></c>', '0x1F'],
])('%s', async (xml, value) => {
  expect(await read(zip(withCell(xml, { styles, strings })))).toMatchObject({ rows: [['1', value]], notes: [] });
});

const mapParts = (change) => (given) => Object.fromEntries(Object.entries(given).map(change));

test.each([
  ['parts in reverse', (given) => Object.fromEntries(Object.entries(given).toReversed())],
  ['prefixes', mapParts(([name, xml]) => [name, xml.replaceAll(/<(\/?)/g, '<$1x:').replace('r:id', 'rel:id')])],
  [
    'strict names',
    mapParts(([name, xml]) => [name, xml.replaceAll('schemas.openxmlformats.org', 'purl.oclc.org/ooxml')]),
  ],
  ['absolute targets', mapParts(([name, xml]) => [name, xml.replace('"worksheets/', '"/XL/worksheets/')])],
  ['backslashes', mapParts(([name, xml]) => [name.replaceAll('/', '\\'), xml])],
  ['UTF-16', mapParts(([name, xml]) => [name, Buffer.from(`\uFEFF${xml}`, 'utf16le')])],
])('reads a workbook with %s', async (_, change) => {
  const book = '<workbookPr date1904="true"/><extLst><ext><workbookPr/></ext></extLst>';
  const given = withCell('<c t="s"><v>1</v></c><c s="1"><v>1</v></c>', { styles, strings, book });
  expect((await read(zip(change(given)))).rows).toEqual([['1', '東京', '1904-01-02']]);
});

test('passes over a chart sheet', async () => {
  const given = parts(textRow('a') + textRow('1'));
  const [book, list] = ['xl/workbook.xml', 'xl/_rels/workbook.xml.rels'];
  given[book] = given[book].replace('<sheets>', '<sheets><sheet name="Plot" r:id="plot"/>');
  given[list] = given[list].replace('>', '><Relationship Id="plot" Type="x/chartsheet" Target="plot.xml"/>');
  expect((await read(zip(given))).notes).toEqual([expect.stringContaining('skipped "Plot" (a chart)')]);
  expect(await refusal(read(zip(given), { sheet: '1' }))).toMatch(/^INVALID_OPTION: .* is a chart/);
});

test('only values give a sheet its size, and hidden rows are read', async () => {
  const rows = `${textRow('a', 'b')}<row r="2" hidden="1"><c r="B2"><v>2</v></c><c r="A2"><v>1</v></c><c r="XFD2" s="1"/></row>
    <row r="1048576"><c r="XFD1048576" s="1"/></row>`;
  expect(await read(zip(parts(rows, { before: '<dimension ref="A1"/>' })))).toMatchObject({
    rows: [['1', '2']],
    notes: ['Read 1 hidden row like any other.'],
  });
});

test('keeps characters whole where the stream is cut', async () => {
  const value = 'é漢😀'.repeat(30_000);
  expect((await read(zip(parts(textRow('a') + textRow(value))))).rows).toEqual([[value]]);
});

test.each([
  ['<c><f>A2*2</f></c>', '', 'null'],
  ['<c><f>A2*2</f><v/></c>', '', 'null'],
  ['<c><f>A2*2</f><v>0</v></c>', '<calcPr fullCalcOnLoad="1"/>', '0'],
])('%s %s was never calculated, which is a defect', async (xml, book, readAs) => {
  await using session = await duckdb.session();
  const defects = await readFile(
    session,
    Readable.from([zip(withCell(xml, { book }))]),
    {},
    async (table) => table.defects,
  );
  expect(defects).toMatchObject([
    { name: 'uncalculated-formula', message: expect.stringContaining(`as ${readAs}, starting at B2`) },
  ]);
});

test('shared strings that memory should not hold are read from disk', async () => {
  await using session = await duckdb.session();
  await using cleanUp = new AsyncDisposableStack();
  const values = Array.from({ length: 50 }, (_, index) => '😀é'.repeat(index % 7));
  const pieces = ['<sst>', ...values.map((value) => `<si><t>${value}</t></si>`), '</sst>'];
  const archive = { name: 'in', limits: DEFAULT_LIMITS, chunks: () => pieces.map((piece) => Buffer.from(piece)) };
  const stringAt = await readSharedStrings(session, archive, 'strings', cleanUp, 200);
  expect(Array.from({ length: 51 }, (_, index) => stringAt(index))).toEqual([...values, undefined]);
});

const plain = withCell('');
const wrongChecksum = zip(plain);
wrongChecksum[wrongChecksum.lastIndexOf(SHEET) - 30] ^= 1;
const long = { strings: `<si><t>${'x'.repeat(30_000)}</t></si>` };
const longRow = '<row><c t="s"><v>0</v></c></row>';

test.each([
  ['a missing string', zip(withCell('<c t="s"><v>9</v></c>')), /^MALFORMED_FILE: .*cell B2 is missing/],
  ['rows out of order', zip(withCell('<c r="B1"><v>9</v></c>')), /^MALFORMED_FILE: .*cell B1/],
  ['a sheet that ends early', zip({ ...plain, [SHEET]: plain[SHEET].slice(0, -24) }), /^MALFORMED_FILE: .*XML/],
  ['a wrong checksum', wrongChecksum, /^MALFORMED_FILE: .*checksum/],
  ['a part that unpacks to too much', zip({ ...plain, more: Buffer.alloc(2 ** 21) }), /^FILE_TOO_LARGE/],
  ['a long string that many cells share', zip(parts(longRow.repeat(50), long)), /^FILE_TOO_LARGE/],
  [
    'a long string that is merged far',
    zip(parts(textRow('a') + longRow, { ...long, after: '<mergeCell ref="A2:A99"/>' })),
    /^FILE_TOO_LARGE/,
  ],
  ['a huge cell', zip(parts(textRow('x'.repeat(200_000)))), /^LIMIT_EXCEEDED: .*ROWSMITH_MAX_ROW_SIZE/],
  ['too many columns', zip(withCell('<c r="ZZZZZZ2"><v>1</v></c>')), /^LIMIT_EXCEEDED: .*columns/],
])('refuses %s', async (_, file, message) => {
  const limits = { ...DEFAULT_LIMITS, isLocal: false, maxUploadBytes: 2 ** 20, maxRowBytes: 100_000 };
  expect(await refusal(read(file, { limits }))).toMatch(message);
});
