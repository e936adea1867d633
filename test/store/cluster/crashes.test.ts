import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { findPostmaster } from '../../../src/store/cluster/postmaster.ts';
import { startCluster } from '../../../src/store/cluster/start-cluster.ts';
import { query } from '../../support/database.ts';
import { awkwardLayout, postmasterPid, spawnOwner, start } from './fixtures.ts';

const layout = awkwardLayout();
const fresh = awkwardLayout();
const eventually = (attempt) => vi.waitFor(attempt, { timeout: 30_000, interval: 20 });
const commit = (url, table) => query(url, `CREATE TABLE ${table} AS SELECT 1 AS n`);
const expectKept = async (url, table) => expect(await query(url, `TABLE ${table}`)).toEqual([{ n: 1 }]);

test('starts afresh after a crash in the middle of initdb', async () => {
  const owner = spawnOwner(fresh);
  await eventually(() => expect(globSync('draft-*/PG_VERSION', { cwd: fresh.folder })).toHaveLength(1));
  await owner.signal('SIGKILL');
  expect(globSync('data', { cwd: fresh.folder })).toEqual([]);

  await commit((await start(fresh)).url, 'first');
  expect(globSync('draft-*', { cwd: fresh.folder })).toEqual([]);
});

test.each(['SIGKILL', 'SIGINT'])('outlives a %s to the server’s process group, and is adopted', async (signal) => {
  const owner = spawnOwner(layout);
  const url = await owner.url;
  const pid = postmasterPid(layout);
  await expect(startCluster(layout.dataDir)).rejects.toMatchObject({ code: 'CONFLICT' });
  await owner.signal(signal);
  await commit(url, signal);

  const cluster = await start(layout);
  expect([cluster.url, postmasterPid(layout)]).toEqual([url, pid]);
  await cluster.stop();
  await expect(query(url, 'SELECT 1')).rejects.toThrow('ECONNREFUSED');
});

test('recovers from kill -9 of both, even when another process has the old pid', async () => {
  const owner = spawnOwner(layout);
  await commit(await owner.url, 'recovered');
  await owner.signal('SIGKILL');
  process.kill(postmasterPid(layout), 'SIGKILL');
  await eventually(async () => expect(await findPostmaster(layout)).toBeUndefined());

  const other = await start(fresh);
  const pidFile = join(layout.data, 'postmaster.pid');
  writeFileSync(pidFile, readFileSync(pidFile, 'utf8').replace(/^\d+/, postmasterPid(fresh)));
  await expectKept((await start(layout)).url, 'recovered');
  expect(await query(other.url, 'SELECT 1 AS n')).toEqual([{ n: 1 }]);
});

test('comes back by itself after kill -9 under a running server', async () => {
  const { url } = await start(layout);
  await commit(url, 'watched');
  const pid = postmasterPid(layout);
  process.kill(pid, 'SIGKILL');
  await eventually(() => expect(postmasterPid(layout)).not.toBe(pid));
  await eventually(() => expectKept(url, 'watched'));
});
