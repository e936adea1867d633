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
  ['nothing', '/,', -1],
])('%s', (_, text, index) => {
  expect(chooseHeaderRow(text.split('/').map((line) => line.split(',')))).toBe(index);
});
