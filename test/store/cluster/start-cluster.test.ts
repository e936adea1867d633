import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { MikroORM } from '@mikro-orm/postgresql';
import { PgBoss } from 'pg-boss';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { findInstallations } from '../../../src/store/cluster/installations.ts';
import { joinCluster } from '../../../src/store/cluster/join-cluster.ts';
import { layoutOf } from '../../../src/store/cluster/layout.ts';
import { startCluster } from '../../../src/store/cluster/start-cluster.ts';
import { query } from '../../support/database.ts';
import { awkwardLayout, start } from './fixtures.ts';

const layout = awkwardLayout();
const kept = (url) => query(url, 'SELECT name FROM kept');

beforeAll(async () => {
  for (const name of ['LC_ALL', 'PGDATA', 'PGPORT', 'PGCLIENTENCODING']) vi.stubEnv(name, 'de_DE.ISO-8859-1');
  const cluster = await startCluster(layout.dataDir).finally(vi.unstubAllEnvs);
  await query(cluster.url, "CREATE TABLE kept AS SELECT 'Zoë 🌱' AS name");
  await cluster.stop();
});

test('is durable, in UTF-8, and closed to other users', async () => {
  const { url } = await start(layout);
  const settings = await query(url, 'SELECT name, setting FROM pg_settings');
  expect(Object.fromEntries(settings.map(({ name, setting }) => [name, setting]))).toMatchObject({
    fsync: 'on',
    synchronous_commit: 'on',
    server_encoding: 'UTF8',
    listen_addresses: '127.0.0.1',
    unix_socket_directories: '',
  });
  expect(await kept(url)).toEqual([{ name: 'Zoë 🌱' }]);
  await expect(kept(url.replace(/:\w+@/, ':wrong@'))).rejects.toThrow('password authentication failed');
  expect([layout.folder, layout.serviceFile].map((path) => statSync(path).mode & 0o077)).toEqual([0, 0]);
});

test('serves MikroORM, pg-boss and pg_dump', async () => {
  const { url } = await start(layout);
  const orm = await MikroORM.init({ clientUrl: url, entities: [], discovery: { warnWhenNoEntities: false } });
  expect(await orm.em.execute('SELECT name FROM kept').finally(() => orm.close())).toHaveLength(1);

  const boss = await new PgBoss(url).start();
  expect(await boss.isInstalled().finally(() => boss.stop())).toBe(true);

  const pgDump = join(findInstallations()[0].bin, 'pg_dump');
  const dump = execFileSync(pgDump, ['service=rowsmith'], { env: { PGSERVICEFILE: layout.serviceFile } });
  expect(String(dump)).toContain('Zoë 🌱');
});

test('a worker joins only while it runs, and a second server is refused', async () => {
  const notRunning = { code: 'DATABASE_UNAVAILABLE', message: expect.stringContaining('rowsmith serve') };
  await expect(joinCluster(join(layout.dataDir, 'missing'))).rejects.toMatchObject(notRunning);
  const cluster = await start(layout);
  await expect(startCluster(layout.dataDir)).rejects.toMatchObject({ code: 'CONFLICT' });
  expect(await kept(await joinCluster(layout.dataDir))).toHaveLength(1);
  await cluster.stop();
  await expect(joinCluster(layout.dataDir)).rejects.toMatchObject(notRunning);
});

test('keeps its URL from one start to the next, unless the port is taken', async () => {
  const first = await start(layout);
  await first.stop();
  const second = await start(layout);
  await second.stop();
  expect(second.url).toBe(first.url);

  await using squatter = createServer().listen(new URL(first.url).port, '127.0.0.1');
  await once(squatter, 'listening');
  const third = await start(layout);
  expect(await kept(third.url)).toHaveLength(1);
  expect(await joinCluster(layout.dataDir)).toBe(third.url);
});

test('a copy of a running folder is a cluster of its own', async () => {
  const original = await start(layout);
  const copy = layoutOf(`${layout.dataDir} copy`);
  execFileSync('cp', ['-R', layout.dataDir, copy.dataDir]);
  await expect(joinCluster(copy.dataDir)).rejects.toThrow('No server is running');
  await query((await start(copy)).url, 'DELETE FROM kept');
  expect(await kept(original.url)).toHaveLength(1);
});

test('gets a new password when the old one is lost', async () => {
  rmSync(layout.serviceFile);
  expect(await kept((await start(layout)).url)).toHaveLength(1);
});

test.each([
  { file: 'PG_VERSION', content: '99\n', message: /made by PostgreSQL 99, but this machine has only PostgreSQL \d+/ },
  { file: 'postgresql.auto.conf', content: 'work_mem = lots\n', message: /did not start.*work_mem/ },
])('names the cause when $file is at fault', async ({ file, content, message }) => {
  const path = join(layout.data, file);
  const before = readFileSync(path);
  onTestFinished(() => writeFileSync(path, before));
  writeFileSync(path, content);
  await expect(startCluster(layout.dataDir)).rejects.toThrow(message);
});

test('names a data folder that cannot be made', async () => {
  await expect(startCluster(layout.serviceFile)).rejects.toMatchObject({ code: 'WRITE_FAILED' });
});
