import { afterAll, expect, test } from 'vitest';
import { lines, stepsOf } from '../support/api.ts';
import { read } from '../support/files.ts';
import { startTestServer } from '../support/server.ts';

const server = await startTestServer();
afterAll(server.stop);
const api = stepsOf(server.admin);
const readBack = async (response) => read(Buffer.from(await response.arrayBuffer()));

test('a workbook and a Parquet file hold the rows of all parts, in order', async () => {
  // The last rows lie in a second part, and one of them repeats a row of the first.
  const csv = `id,v\n${lines(500_002, (n) => `${n === 500_001 ? 1 : n},${n === 2 || n === 500_002 ? '' : 'x'}`)}`;
  const { id } = await api.run(csv, {
    checks: [
      { type: 'UNIQUE', column: 'id' },
      { type: 'NOT_NULL', column: 'v' },
    ],
  });
  for (const format of ['XLSX', 'PARQUET']) {
    const response = await api.download(id, `kind: REJECTED, format: ${format}`);
    expect(response.headers.get('content-disposition')).toContain(`-rejected.${format.toLowerCase()}`);
    const { rows } = await readBack(response);
    expect(rows.map((row) => row.slice(0, 2))).toEqual([
      ['2', null],
      ['1', 'x'],
      ['500002', null],
    ]);
  }
});

test('rows that a format cannot hold get no link', async () => {
  const { id } = await api.run(`id,ID\n1,${'x'.repeat(32_768)}\n`, {});
  const ask = (args) => server.admin.send(`{ job(id: "${id}") { download(${args}) { url } } }`);
  expect((await ask('format: XLSX')).code).toBe('LIMIT_EXCEEDED');
  expect((await ask('format: PARQUET')).code).toBe('WRITE_FAILED');
  expect((await api.download(id, 'format: XLSX, kind: REJECTED')).status).toBe(200);
});

test.each([
  ['HTML', 'html', '<h1>a &#38; b</h1>'],
  ['JUNIT', 'xml', '<testsuite name="a &#38; b"'],
  ['JSON', 'json', '"status": "PASS"'],
])('a report is downloaded as %s by a link alone', async (format, extension, text) => {
  const { id } = await api.run('v\n1\n', {}, { name: 'a & b' });
  const { report } = await api.job(id, `report { download(format: ${format}) { url } }`);
  const response = await fetch(new URL(report.download.url, server.url));
  expect(response.headers.get('content-disposition')).toBe(`attachment; filename="a & b-report.${extension}"`);
  expect(await response.text()).toContain(text);
});
