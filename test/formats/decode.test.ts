import { expect, test } from 'vitest';
import { read, refusal } from '../support/files.ts';

const utf16 = (text) => Buffer.from(text, 'utf16le');

test.each([
  ['windows-1252', Buffer.from('v\n\x80 \x93\xE9\x94 \x9F\n', 'latin1'), '€ “é” Ÿ'],
  ['shift_jis', Buffer.from('760a938c8b9e0a', 'hex'), '東京'],
  ['utf-16le', utf16('v\n東京\n'), '東京'],
  [undefined, utf16('\uFEFFv\n東京😀\n'), '東京😀'],
  [undefined, utf16('\uFEFFv\n東京😀\n').swap16(), '東京😀'],
])('reads text with the encoding %s', async (encoding, content, value) => {
  expect(await read(content, { encoding })).toMatchObject({ names: ['v'], rows: [[value]] });
});

test('a byte-order mark outranks the option', async () => {
  expect(await read('\uFEFFv\né\n', { encoding: 'windows-1252' })).toMatchObject({
    rows: [['é']],
    notes: ['Ignored the option encoding: the byte-order mark says utf-8.'],
  });
});

test('no character is cut where a chunk ends', async () => {
  const value = '😀'.repeat(300_000);
  expect((await read(utf16(`\uFEFFv\n${value}`))).rows[0][0] === value).toBe(true);
});

test.each([
  [undefined, utf16('\uFEFFv\n1\n').subarray(0, -1), /^BAD_ENCODING: .*utf-16le.*encoding.*windows-1252/],
  [undefined, Buffer.from('fffe000076000000', 'hex'), /^BAD_ENCODING: .*utf-32/],
  [undefined, utf16('\uFEFF\n'), /^EMPTY_FILE/],
  ['windows-1252', Buffer.from('89504e470d0a1a0a', 'hex'), /^UNSUPPORTED_FILE_TYPE: .*picture/],
])('refuses what is no text in the encoding %s', async (encoding, content, message) => {
  expect(await refusal(read(content, { encoding }))).toMatch(message);
});
