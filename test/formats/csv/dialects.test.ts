import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readWithFaults } from '../../support/faults.ts';

const PIECES = ['a', 'é', '東', '007', '1.10', 'NA', '#', ' ', ',', ';', '|', '\t', '"', '\n', '\r\n', '\r', '\\'];
const value = fc.option(fc.string({ unit: fc.constantFrom(...PIECES), minLength: 1, maxLength: 4 }), { freq: 4 });
const lineEnd = fc.constantFrom('\n', '\r\n', '\r');
const oddity = fc.constantFrom('none', 'none', 'none', 'none', 'short', 'surplus', 'blank', 'separators');

const files = fc.integer({ min: 1, max: 4 }).chain((width) =>
  fc.record({
    rows: fc.array(fc.record({ values: fc.array(value, { minLength: width, maxLength: width }), oddity, lineEnd }), {
      minLength: 6,
      maxLength: 20,
    }),
    delimiter: fc.constantFrom(',', ';', '\t', '|'),
    lineEnd: fc.option(lineEnd),
    opening: fc.constantFrom('', '\uFEFF'),
    title: fc.constantFrom('', 'Export\n\n', '"Big" export\r\nAs of June\r\n\r\n'),
    declares: fc.boolean(),
    isSpaced: fc.boolean(),
    quotesAll: fc.boolean(),
    endsInSeparator: fc.boolean(),
    endsLastLine: fc.boolean(),
  }),
);

/** The text of a file, and the rows and faults that it stands for. */
function write(file) {
  const separator = file.delimiter + (file.isSpaced ? ' ' : '');
  const needsQuotes = (text) => file.quotesAll || /^ *"|^ |[\r\n]/.test(text) || text.includes(file.delimiter);
  const spell = (text) => (needsQuotes(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const join = (values) => values.map((text) => spell(text ?? '')).join(separator);
  const full = (values) => join(values) + (file.endsInSeparator ? separator : '');

  const names = ['id', ...file.rows[0].values.map((_, index) => `name ${index}`)];
  const [rows, faults, lines] = [[], [], [full(names) + (file.lineEnd ?? '\n')]];
  for (const [index, row] of file.rows.entries()) {
    const values = [String(index), ...row.values];
    // Most rows are in order, or the file would be another table.
    const kind = index % 4 === 1 && index < file.rows.length - 1 ? row.oddity : 'none';
    const end = file.lineEnd ?? row.lineEnd;
    if (kind === 'blank' || kind === 'separators') lines.push((kind === 'blank' ? ' ' : separator) + end);
    const line = { short: join(values.slice(0, -1)), surplus: join([...values, 'x', 'y']) }[kind] ?? full(values);
    lines.push(line + (index < file.rows.length - 1 || file.endsLastLine ? end : ''));
    rows.push({ short: values.with(-1, null), surplus: values.map(() => null) }[kind] ?? values);
    const fault = { short: 'short-row', surplus: 'malformed-row' }[kind];
    if (fault) faults.push([index + 1, fault, line]);
  }
  const text = file.opening + (file.declares ? `sep=${file.delimiter}\n` : '') + file.title + lines.join('');
  return { text, expected: { names, rows, faults, cutOff: false } };
}

test('any table, in any dialect and with any oddities, is read back unchanged', async () => {
  const property = fc.asyncProperty(files, async (file) => {
    const { text, expected } = write(file);
    expect(await readWithFaults(text), JSON.stringify(text)).toMatchObject(expected);
  });
  await fc.assert(property, { seed: 7, numRuns: 150 });
});
