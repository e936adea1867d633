import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { stepsOf } from '../support/api.ts';
import { query } from '../support/database.ts';
import { startTestServer } from '../support/server.ts';

const LOAD = 'mutation { loadExample { id dataset { id name version { number } } recipe { id name } } }';
const load = async (client) => (await client.data(LOAD)).loadExample;

test('the example gives what its two files give, also to a USER', async () => {
  await using server = await startTestServer();
  const api = stepsOf(await server.addUser('kofi'));
  const fields = 'status report { score cleanRows rejectedRows results { name failedRows } }';
  const loaded = await api.ended((await load(await server.addUser('ines'))).id, fields);
  const { id } = await api.run(
    await readFile('examples/customers.csv'),
    await readFile('examples/customers.yaml', 'utf8'),
  );
  expect(loaded).toEqual(await api.job(id, fields));
  expect(loaded.report.rejectedRows).toBeGreaterThan(0);
});

test('it replaces nothing, even when loaded several times at once, and makes its recipe once', async () => {
  await using server = await startTestServer({ env: { ROWSMITH_CONCURRENCY: '0' } });
  const api = stepsOf(server.admin);
  const dataset = await api.upload('mine\n1\n', { name: 'example-customers' });
  const recipe = await api.importRecipe({ name: 'example-customers', rules: [{ type: 'TRIM', column: 'mine' }] });
  const own = `{ dataset(id: "${dataset.id}") { version { id } } recipe(id: "${recipe}") { updatedAt rules { id } } }`;
  const before = await server.admin.data(own);

  const jobs = await Promise.all([load(server.admin), load(server.admin), load(server.admin)]);
  expect(jobs.map((job) => [job.dataset.name, job.dataset.version.number, job.recipe.name]).toSorted()).toEqual(
    [2, 3, 4].map((place) => [`example-customers-${place}`, 1, 'example-customers-2']),
  );
  expect(await server.admin.data(own)).toEqual(before);
});

test('if its job cannot be stored, nothing of it is left, nor any event', async () => {
  await using server = await startTestServer({ quiet: true });
  await query(server.databaseUrl, 'ALTER TABLE jobs ADD CHECK (false)');
  expect((await server.admin.send(LOAD)).code).toBe('INTERNAL_SERVER_ERROR');
  expect(await server.admin.data('{ datasets { totalCount } recipes { totalCount } events { id } }')).toEqual({
    datasets: { totalCount: 0 },
    recipes: { totalCount: 0 },
    events: [],
  });
});
