import { expect, test } from 'vitest';
import { readRecords } from '../../src/formats/records.ts';
import { duckdb } from '../support/engine.ts';
import { collect, refusal } from '../support/files.ts';

async function read(json, limits) {
  await using session = await duckdb.session();
  return await readRecords(session, JSON.parse(json), collect(session), limits);
}

test('every key of every record is a column, and an empty string is not null', async () => {
  expect(await read('[{"id":"a\\u0000b","ID":""},{},{"__proto__":"p","id":null}]')).toMatchObject({
    names: ['id', 'ID', '__proto__'],
    rows: [
      ['a\0b', '', null],
      [null, null, null],
      [null, null, 'p'],
    ],
  });
});

test('a column takes the type that all its values have', async () => {
  expect(await read('[{"i":1,"d":1,"b":true,"m":1,"z":null},{"i":-2,"d":0.5,"b":null,"m":"007"}]')).toMatchObject({
    types: ['INTEGER', 'DECIMAL', 'BOOLEAN', 'STRING', 'STRING'],
    rows: [
      ['1', '1', 'true', '1', null],
      ['-2', '0.5', null, '007', null],
    ],
    notes: [expect.stringContaining('mix JSON types: "m"')],
  });
});

test('nested records are flattened as those in a file are', async () => {
  expect(await read('[{"who":{"name":"Ana"},"tags":["a",{"b":1}]}]')).toMatchObject({
    names: ['who.name', 'tags'],
    types: ['STRING', 'JSON'],
    rows: [['Ana', '["a",{"b":1}]']],
  });
});

test('rejected rows can be sent again, and a JSON value has no guard to take off', async () => {
  expect(await read(`[{"a":"'=1","_row":3,"_reasons":"x"}]`)).toMatchObject({ names: ['a'], rows: [["'=1"]] });
});

test.each([
  ['{"a":1}', /^INVALID_INPUT: The records are not a list/],
  ['[]', /^INVALID_INPUT: There is no record/],
  ['[{"a":1},[1]]', /^INVALID_INPUT: Record 2 is not an object/],
  ['[{"a":{"b":[1e999]}}]', /^INVALID_INPUT: In record 1, "a.b.0" is a number/],
  ['[{"a":{"b":{"c":{}}}}]', /^LIMIT_EXCEEDED: .* nested more than 3/],
  ['[{"a":9007199254740993}]', /^INVALID_INPUT: .* more digits/],
  ['[{"a":1e999}]', /^INVALID_INPUT: .* more digits/],
  ['[{"a":"\\ud800"}]', /^INVALID_INPUT: .* surrogate/],
  ['[{"a":1,"b":2},{"c":3}]', /^LIMIT_EXCEEDED: .* 2 columns/],
  [`[{"a":"${'x'.repeat(21)}"}]`, /^LIMIT_EXCEEDED: Record 1 is larger/],
])('refuses %s', async (json, message) => {
  expect(await refusal(read(json, { maxColumns: 2, maxRowBytes: 20, maxNesting: 3 }))).toMatch(message);
});
