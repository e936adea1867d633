import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempDisposable, readdir, readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { stepsOf } from '../support/api.ts';
import { scratch, start } from '../support/processes.ts';
import { ADMIN_PASSWORD, signIn } from '../support/server.ts';

// Real processes on a private cluster. The file has two parts, so a kill can fall after a checkpoint.
const folder = await mkdtempDisposable(join(tmpdir(), 'rowsmith-test-'));
afterAll(() => folder.remove());
const [input, clean, rejected, report] = ['in.csv', 'clean.csv', 'rejected.csv', 'report.json'].map((name) =>
  join(folder.path, name),
);
execFileSync(process.execPath, ['bench/make-customers.mjs', '510000', input]);
const recipe = `${await readFile('bench/customers.yaml', 'utf8')}  - { type: UNIQUE, column: phone }\n`;

const digest = (bytes) => createHash('sha256').update(Buffer.from(bytes)).digest('hex');
const undisturbed = await (async () => {
  await writeFile(join(folder.path, 'recipe.yaml'), recipe);
  await start(
    [
      'run',
      input,
      '--recipe',
      join(folder.path, 'recipe.yaml'),
      '--out',
      clean,
      '--rejected',
      rejected,
      '--report',
      report,
    ],
    {},
    afterAll,
  ).ended;
  return {
    clean: digest(await readFile(clean)),
    rejected: digest(await readFile(rejected)),
    report: { ...JSON.parse(await readFile(report, 'utf8')), createdAt: expect.any(String) },
  };
})();

async function serve(dataDir, onTestFinished, env = {}) {
  const server = start(
    ['serve', '--port', '0', '--data-dir', dataDir],
    { ROWSMITH_ADMIN_PASSWORD: ADMIN_PASSWORD, ...env },
    onTestFinished,
  );
  return { ...server, api: stepsOf(await signIn(await server.url())) };
}

const submit = async (api) =>
  api.submit({ datasetId: (await api.upload(await readFile(input))).id, recipeId: await api.importRecipe(recipe) });

async function underWay(api, id, percent) {
  for await (const { status, progress } of api.watch(id)) if (status === 'PROCESSING' && progress >= percent) return;
  throw new Error('The job ended before it could be disturbed.');
}

async function outcome(api, id) {
  const {
    status,
    report: { json },
  } = await api.ended(id, 'status report { json }');
  const download = async (kind) => digest(await (await api.download(id, `kind: ${kind}`)).arrayBuffer());
  return { status, report: json, clean: await download('CLEAN'), rejected: await download('REJECTED') };
}

test.concurrent(
  'after kill -9 of the server, the job ends as the command line does',
  { timeout: 180_000 },
  async ({ onTestFinished }) => {
    const dataDir = await scratch(onTestFinished);
    const first = await serve(dataDir, onTestFinished);
    const id = await submit(first.api);
    await underWay(first.api, id, 33);
    await first.stop('SIGKILL');

    const second = await serve(dataDir, onTestFinished);
    expect(await outcome(second.api, id)).toEqual({ status: 'COMPLETED', ...undisturbed });
    expect(second.output.stderr).toContain('"attempt":2');
    expect(await readdir(join(dataDir, 'tmp'))).toHaveLength(1);
  },
);

test.concurrent(
  'a job outlives a worker that is stopped and one that is killed',
  { timeout: 180_000 },
  async ({ onTestFinished }) => {
    const dataDir = await scratch(onTestFinished);
    const { api } = await serve(dataDir, onTestFinished, { ROWSMITH_CONCURRENCY: '0' });
    const worker = () => start(['worker', '--data-dir', dataDir], {}, onTestFinished);
    const id = await submit(api);
    const states = Array.fromAsync(api.watch(id));

    const stopped = worker();
    await underWay(api, id, 0);
    expect(await stopped.stop('SIGTERM')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('Job handed back'),
    });
    const killed = worker();
    await underWay(api, id, 33);
    await killed.stop('SIGKILL');
    worker();

    expect(await outcome(api, id)).toEqual({ status: 'COMPLETED', ...undisturbed });
    const progress = (await states).map((state) => state.progress);
    expect(progress).toEqual(progress.toSorted((a, b) => a - b));
    expect(new Set(progress).size).toBeGreaterThan(3);
  },
);
