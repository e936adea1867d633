import { afterAll, expect, test } from 'vitest';
import { stepsOf } from '../support/api.ts';
import { startTestServer } from '../support/server.ts';

const server = await startTestServer();
afterAll(server.stop);
const api = stepsOf(server.admin);

const RECORDS = [5, '0042', 7, '7'].map((k) => ({ o: { k }, tags: ['a', 1] }));
const REJECTED = RECORDS.slice(2).map((record, index) => ({ ...record, _row: index + 3, _reasons: 'known' }));
const checks = [{ type: 'ALLOWED_VALUES', column: 'o.k', values: ['5', '0042'], name: 'known' }];

test('an upload keeps its nesting and each value’s type in pages, previews and downloads', async () => {
  const { id, dataset } = await api.run(JSON.stringify(RECORDS), { checks });
  const pages = await api.job(id, 'clean: rows(kind: CLEAN) { records } rejected: rows(kind: REJECTED) { records }');
  expect(pages).toEqual({ clean: { records: RECORDS.slice(0, 2) }, rejected: { records: REJECTED } });
  expect(await (await api.download(id, 'kind: REJECTED, format: JSON')).json()).toEqual(REJECTED);

  const { previewFile } = await server.admin.data(
    'query ($input: JobInput!) { previewFile(input: $input, format: JSON) }',
    { input: { datasetId: dataset.id, rules: [{ type: 'TRIM', column: 'o.k' }] } },
  );
  expect(JSON.parse(previewFile)).toMatchObject(RECORDS);
});

test('so do records', async () => {
  const { ingestRecords } = await server.admin.data(
    'mutation ($records: JSON!) { ingestRecords(name: "nested", records: $records) { rows { columns records } } }',
    { records: RECORDS },
  );
  expect(ingestRecords.rows).toEqual({ columns: ['o.k', 'tags'], records: RECORDS });
});
