import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { readFile } from '../../src/formats/read.ts';
import { duckdb } from '../support/engine.ts';
import { collect, read, refusal } from '../support/files.ts';

test.each(['*.csv', '[d]ecoy.csv', "it's ?.csv", 'plain.csv.gz', 'c0=9/in.csv', 'book.xlsx'])(
  'the name %s means nothing',
  async (name) => {
    await using session = await duckdb.session();
    const path = join(session.folder, name);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(join(session.folder, 'decoy.csv'), 'a,b\nwrong,file\n');
    await writeFile(path, 'a,b\n1,2\n');
    expect((await readFile(session, path, {}, collect(session))).rows).toEqual([['1', '2']]);
  },
);

test('reads a stream, and keeps no copy of it', async () => {
  await using session = await duckdb.session();
  const stream = Readable.from(['Title\na,b\n1,', '2\n\n3,4']);
  expect((await readFile(session, stream, {}, collect(session))).rows).toEqual([
    ['1', '2'],
    ['3', '4'],
  ]);
  expect(await readdir(session.folder)).toEqual([]);
});

test.each([
  ['missing.csv', 'FILE_NOT_FOUND: There is no file upload.csv. Check the path.'],
  ['.', 'FILE_NOT_FOUND: upload.csv is a folder. Name a file in it.'],
])('refuses %s by its display name', async (name, message) => {
  await using session = await duckdb.session();
  const reading = readFile(session, join(session.folder, name), { displayName: 'upload.csv' }, collect(session));
  expect(await refusal(reading)).toBe(message);
});

test('explains a scan that fails because the file changed', async () => {
  await using session = await duckdb.session();
  const path = join(session.folder, 'in');
  await writeFile(path, 'a,b\n1,2\n');
  const reading = readFile(session, path, { displayName: 'in.csv' }, async (table, summary) => {
    await writeFile(path, 'a,b\n1,2,3\n');
    return collect(session)(table, summary);
  });
  expect(await refusal(reading)).toMatch(/^MALFORMED_FILE: The rows of in.csv [^/]*$/);
});

test.each([
  ['picture', Buffer.from('89504e470d0a1a0a', 'hex')],
  ['HTML', '<table><tr><td>1,2</td></tr></table>'],
  ['HTML', Buffer.from('\uFEFF<html><table>', 'utf16le')],
  ['NEM13', '100,NEM13,202401010000,A,B\n900\n'],
  ['tar archive', gzipSync(`${'a.csv'.padEnd(257, '\0')}ustar\0`)],
  ['not text', Buffer.from(Array.from({ length: 999 }, (_, index) => (index * 37) % 256))],
])('refuses %s by its content', async (kind, content) => {
  expect(await refusal(read(content))).toMatch(new RegExp(`^UNSUPPORTED_FILE_TYPE: .*in.csv .*${kind}`));
});

test('rejected rows that are sent again lose their added columns and their guards', async () => {
  expect(await read("'=h,b,_row,_reasons,_raw\n'=1+1,'tis,4,x,\n")).toMatchObject({
    names: ['=h', 'b'],
    rows: [['=1+1', "'tis"]],
    notes: [expect.stringContaining('_row, _reasons, _raw')],
  });
});

test.each(['a,_row,b', 'a,_reasons,_raw', '_row,a,_reasons'])('%s are not rejected rows', async (header) => {
  expect(await read(`${header}\n'=1,2,3\n`)).toMatchObject({ names: header.split(','), rows: [["'=1", '2', '3']] });
});

test.each([
  ['csv', '[{"a":1,"b":2}]', 'JSON'],
  ['csv', '%PDF-1.7', 'a PDF document'],
  ['nem12', '{"a":1}', 'JSON'],
  ['parquet', 'a,b\n1,2\n', 'something else'],
])('the format %s does not make %s readable', async (format, content, kind) => {
  expect(await refusal(read(content, { format }))).toContain(`says ${format}, but the content of in.csv is ${kind}.`);
});

test('the format overrules what text only looks like', async () => {
  expect(await read('[1,2]\na,b\n', { format: 'csv' })).toMatchObject({ names: ['[1', '2]'], rows: [['a', 'b']] });
});

test('an option that does not apply gets a note', async () => {
  const { notes } = await read('a,b\n1,2\n', { sheet: 'Sales', delimiter: ',' });
  expect(notes).toEqual(['Ignored the option sheet, which does not apply to csv.']);
});
