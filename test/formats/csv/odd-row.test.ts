import { describe, expect, test } from 'vitest';
import { readWithFaults as read } from '../../support/faults.ts';

const NONE = [null, null, null];

describe.each([3, 30_000])('after %i rows', (count) => {
  const head = `k,v,note\n${'x,1,\n'.repeat(count)}`;

  test.each([
    ['a short row', 'é,"2"', ['é', '2', null], 'short-row'],
    ['a footer', 'Source: census', ['Source: census', null, null], 'short-row'],
    ['surplus values', 'é,"b\nc",d,e', NONE, 'malformed-row'],
    ['a row shifted into its empty last field', 'a,7,25,', NONE, 'malformed-row'],
    ['prose that ends in a separator', 'Li, Bo,,', NONE, 'malformed-row'],
    ['two quoted pieces', '"a" "b",1,', NONE, 'malformed-row'],
    ['an inch mark inside quotes', '"5" nail",1,', NONE, 'malformed-row'],
    ['a separator inside stray quotes', '"Li,Bo" jr,1,', NONE, 'malformed-row'],
    ['text after a closing quote', '"Big" deal,1,', ['"Big" deal', '1', null]],
    ['a trailing separator that no shift explains', 'a,1,,', ['a', '1', null]],
  ])('%s', async (_, line, cells, fault) => {
    const { rows, faults, hasFaults, cutOff } = await read(`${head}${line}\ny,2,z\n`);
    expect(rows.slice(count - 1)).toEqual([['x', '1', null], cells, ['y', '2', 'z']]);
    expect(faults).toEqual(fault ? [[count + 1, fault, line]] : []);
    expect({ hasFaults, cutOff }).toEqual({ hasFaults: fault !== undefined, cutOff: false });
  });

  test('a short last row with no line end may be cut off', async () => {
    const { rows, faults, cutOff } = await read(`${head}y,2`);
    expect([rows.at(-1), faults, cutOff]).toEqual([NONE, [[count + 1, 'malformed-row', 'y,2']], true]);
  });
});

test('a last row that is as short as others is not cut off', async () => {
  const { faults, cutOff } = await read('a,b,c\n1,2,3\n1,2\n1,2,3\n1,2');
  expect([faults.map(([, fault]) => fault), cutOff]).toEqual([['short-row', 'short-row'], false]);
});

test.each([
  ['a separator in a single column', 'name\nAna\nLi, Bo\nCy\nDee\n', [2, 'malformed-row', 'Li, Bo']],
  ['a shifted row, one of two', 'id,name,note\n1,Ana,\n2,Li, Bo,\n', [2, 'malformed-row', '2,Li, Bo,']],
  ['a value past the names', `a,b\n${'1,2,\n'.repeat(300)}1,2,3\n`, [301, 'malformed-row', '1,2,3']],
  [
    'a shifted row among spaced ones',
    'id, name, note\n1, Ana, \n2, Li, Bo, \n3, Cy, x\n',
    [2, 'malformed-row', '2, Li, Bo, '],
  ],
])('%s is malformed', async (_, text, fault) => {
  expect((await read(text)).faults).toEqual([fault]);
});

test('an odd row may be as large as any other', async () => {
  const line = '""'.repeat(49);
  const { faults } = await read(`a,b\n1,2\n${line}\n3,4\n`, { limits: { maxColumns: 3, maxRowBytes: 100 } });
  expect(faults).toEqual([[2, 'short-row', line]]);
});
