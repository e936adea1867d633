import fc from 'fast-check';
import { expect, test } from 'vitest';
import { syntaxFault } from '../../../src/formats/json/syntax.ts';

function parses(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

test('it finds a fault in just the text that JSON.parse refuses', () => {
  const typo = fc.constantFrom(...'{}[]",:\\ \t\0\u00A00-+.eu', '');
  fc.assert(
    fc.property(
      fc.jsonValue({ maxDepth: 3 }),
      fc.nat(2),
      fc.nat(),
      fc.nat(1),
      typo,
      (value, indent, at, cut, typed) => {
        const text = JSON.stringify(value, null, indent);
        expect(syntaxFault(text)).toBeUndefined();
        const slipped = text.slice(0, at % text.length) + typed + text.slice((at % text.length) + cut);
        expect(syntaxFault(slipped) === undefined).toBe(parses(slipped));
      },
    ),
    { seed: 4, numRuns: 3000 },
  );
});
