import { expect, test } from 'vitest';
import { chooseHeaderRow } from '../../src/formats/header-row.ts';

test.each([
  ['the first row', 'a,b/1,2', 0],
  ['below ragged titles', 'Sales/From,June//a,b,c,d/1,2,3,4', 3],
  ['below a padded title', 'Sales,,/a,b,c/1,2,3', 1],
  ['a blank first name', ',value/0,a', 0],
  ['a table that starts further right', ',Sales,/,a,b/,1,2', 1],
  ['a note far to the right', 'Sales,,,,,,/a,b,c,,,,/1,2,3,,,,note', 1],
  ['mostly short rows', 'Account,7/a,b,c,d,e/1,2,3,4,5/,,x/,,y/,,z/1,2,3,4,5', 1],
  ['one long row', 'a,b/1,2/1,2,3,4,5/1,2', 0],
  ['some long rows', 'a,b/x,y/p,q,r,s/p,q,r,s/x,y', 0],
  ['a long preamble', 'k,v/k,v/k,v/k,v/a,b,c,d/1,2,3,4/1,2,3,4', 4],
  ['one column with a note beside it', 'name/Ana/Bo,ask/Cy', 0],
  ['a long column with notes at its end', `name/${'Ana/'.repeat(30)}Bo,ask/Cy,ask`, 0],
  ['a preamble that outnumbers the table', `${'Account,7/'.repeat(9)}a,b,c,d/1,x,y,z/End,9`, 9],
  ['surplus values in the last rows', `a,b/${'1,x/'.repeat(9)}2,x,y,z/3,x,y,z`, 0],
  ['notes beside one row of a padded table', 'name,age,,,/Ana,31,,,/Bo,42,ask,him,again/Cy,53,,,', 0],
  ['the same in the last row, under a title', 'Staff,,,,/name,age,,,/Ana,31,,,/Bo,42,ask,him,again', 1],
  ['notes beside a table of words', 'name,town,,,/Ana,X,,,/Di,Y,,,/Bo,Y,ask,him,again/Cy,Z,,,', 0],
  ['a preamble above sparse rows', 'k,v,,/k,v,,/k,v,,/a,b,c,d/1,x,,/2,y,,', 3],
  ['years as names, under a preamble', 'Source,Census,,/town,2022,2023,2024/Graz,1,2,3', 1],
  ['nothing', '/,', -1],
])('%s', (_, text, index) => {
  expect(chooseHeaderRow(text.split('/').map((line) => line.split(',')))).toBe(index);
});
