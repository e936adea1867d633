import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startCluster } from '../../src/store/cluster/start-cluster.ts';

/** One cluster serves the whole run. It starts when a test first asks for its URL, so other tests never wait for it. */
export default async function setUp(project) {
  const folder = mkdtempSync(join(tmpdir(), 'rowsmith-test-'));
  // This covers Ctrl-C too, which skips the teardown: PostgreSQL ends by itself once its folder is gone.
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));

  let cluster;
  const server = createServer(async (socket) => {
    cluster ??= startCluster(folder);
    const answer = await cluster.then(
      ({ url }) => ({ url }),
      (error) => ({ error: error.message }),
    );
    socket.on('error', () => {}).end(JSON.stringify(answer));
  });
  await once(server.listen(join(folder, 'socket')), 'listening');
  project.provide('clusterSocket', server.address());

  return async () => {
    server.close();
    await (await cluster?.catch(() => {}))?.stop();
  };
}
