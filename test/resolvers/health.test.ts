import { expect, test } from 'vitest';
import { ownNodeName } from '../../src/store/nodes.ts';
import { stepsOf } from '../support/api.ts';
import { query } from '../support/database.ts';
import { scratch, start } from '../support/processes.ts';
import { startTestServer } from '../support/server.ts';

const HEALTH = `subscription { health {
  database { status version } nodes { name role status lastDay { completedJobs failedPct } } lastDay { completedJobs }
} }`;

/** Returns a function that waits for the next health that `fits`. */
function watch(socket) {
  const results = socket.subscribe(HEALTH);
  return async (fits = (_health) => true) => {
    for (;;) {
      const { data, errors } = (await results.next()).value;
      expect(errors).toBeUndefined();
      if (fits(data.health)) return data.health;
    }
  };
}
const statuses = ({ nodes }) => nodes.map(({ role, status }) => `${role} ${status}`);

test('a worker shows with its own jobs, goes DOWN when killed, and is forgotten later', async () => {
  await using server = await startTestServer({ env: { ROWSMITH_CONCURRENCY: '0' } });
  await using socket = server.admin.socket();
  const until = watch(socket);
  expect(await until()).toMatchObject({
    database: { status: 'UP', version: expect.stringMatching(/^\d+\S*$/) },
    nodes: [{ name: ownNodeName, role: 'API', status: 'UP' }],
  });

  const worker = start(['worker', '--data-dir', await scratch()], { ROWSMITH_DATABASE_URL: server.databaseUrl });
  await stepsOf(server.admin).run('a\n1\n');
  expect((await until(({ nodes }) => nodes[1]?.lastDay.completedJobs === 1)).nodes).toMatchObject([
    { role: 'API', lastDay: { completedJobs: 0, failedPct: null } },
    { role: 'WORKER', lastDay: { completedJobs: 1, failedPct: 0 } },
  ]);

  await worker.stop('SIGKILL');
  expect(statuses(await until(({ nodes }) => nodes[1].status !== 'UP'))).toEqual(['API UP', 'WORKER DOWN']);
  await query(
    server.databaseUrl,
    `UPDATE pgboss.instance SET heartbeat_on = now() - interval '11 minutes' WHERE name = 'rowsmith WORKER'`,
  );
  expect(statuses(await until(({ nodes }) => nodes.length < 2))).toEqual(['API UP']);
});

test('a node that is stopped leaves at once, and another program’s pg-boss is no node', async () => {
  await using server = await startTestServer({ env: { ROWSMITH_CONCURRENCY: '0' } });
  await using other = await startTestServer({ env: { ROWSMITH_DATABASE_URL: server.databaseUrl } });
  await query(
    server.databaseUrl,
    `INSERT INTO pgboss.instance SELECT (jsonb_populate_record(own, jsonb_build_object('id', gen_random_uuid(), 'name', 'shop API', 'pid', 1))).*
     FROM pgboss.instance AS own LIMIT 1`,
  );
  await using socket = server.admin.socket();
  const until = watch(socket);
  expect(statuses(await until())).toEqual(['API UP', 'API UP', 'WORKER UP']);
  await other.stop();
  expect(statuses(await until(({ nodes }) => nodes.length < 3))).toEqual(['API UP']);
});

test('the subscription tells of a database outage, and of its end', async () => {
  await using server = await startTestServer({ quiet: true });
  await using socket = server.admin.socket();
  const until = watch(socket);
  await until();

  const name = new URL(server.databaseUrl).pathname.slice(1);
  const cluster = Object.assign(new URL(server.databaseUrl), { pathname: 'postgres' }).href;
  await query(cluster, `ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
  await query(cluster, `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '${name}'`);
  const away = await until(({ database }) => database.status === 'DOWN');
  expect([statuses(away), away.lastDay]).toEqual([['API UP', 'WORKER UNKNOWN'], null]);

  await query(cluster, `ALTER DATABASE ${name} ALLOW_CONNECTIONS true`);
  expect(statuses(await until(({ database }) => database.status === 'UP'))).toEqual(['API UP', 'WORKER UP']);
});
