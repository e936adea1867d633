import { expect, test, vi } from 'vitest';
import { stepsOf } from '../support/api.ts';
import { query } from '../support/database.ts';
import { startTestServer } from '../support/server.ts';

test('while the database is away, requests get 503 and sockets are asked to reconnect', async () => {
  await using server = await startTestServer({ env: { ROWSMITH_CONCURRENCY: '0' }, quiet: true });
  const api = stepsOf(server.admin);
  const id = await api.submit({ datasetId: (await api.upload('a\n1\n')).id });
  await using socket = server.admin.socket();
  const watch = () => socket.subscribe(`subscription { jobProgress(id: "${id}") { status } }`);
  await watch().next();

  const name = new URL(server.databaseUrl).pathname.slice(1);
  const cluster = Object.assign(new URL(server.databaseUrl), { pathname: 'postgres' }).href;
  await query(cluster, `ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
  await query(cluster, `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '${name}'`);
  expect(await server.admin.send('{ me { id } }')).toMatchObject({ status: 503, code: 'DATABASE_UNAVAILABLE' });
  await expect(watch().next()).rejects.toMatchObject({ code: 1013 });

  await query(cluster, `ALTER DATABASE ${name} ALLOW_CONNECTIONS true`);
  await vi.waitFor(async () => expect(await api.job(id, 'status')).toEqual({ status: 'QUEUED' }), 10_000);
});
