import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, onTestFinished } from 'vitest';
import { layoutOf } from '../../../src/store/cluster/layout.ts';
import { stopPostmaster } from '../../../src/store/cluster/postmaster.ts';
import { startCluster } from '../../../src/store/cluster/start-cluster.ts';

/** A data folder for one test file: too long for a socket, awkward for a shell, and under a folder of mode 0700. */
export function awkwardLayout() {
  const parent = mkdtempSync(join(tmpdir(), 'rowsmith-cluster-'));
  const layout = layoutOf(join(parent, `Zoë's "data" $HOME [1] ${'long '.repeat(30)}folder`));
  afterAll(async () => {
    await stopPostmaster(layout);
    rmSync(parent, { recursive: true });
  });
  return layout;
}

export async function start({ dataDir }) {
  const cluster = await startCluster(dataDir);
  onTestFinished(() => cluster.stop());
  return cluster;
}

export const postmasterPid = ({ data }) => Number.parseInt(readFileSync(join(data, 'postmaster.pid'), 'utf8'));

/** Starts the cluster from another process, which leads its own group as a shell's job does. */
export function spawnOwner({ dataDir }) {
  const program = `
    const { startCluster } = await import(process.argv[1]);
    console.log((await startCluster(process.argv[2])).url);
    process.stdin.resume();`;
  const module = new URL('../../../src/store/cluster/start-cluster.ts', import.meta.url).href;
  const owner = spawn(process.execPath, ['-e', program, module, dataDir], {
    detached: true,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  onTestFinished(() => void owner.kill('SIGKILL'));
  return {
    url: once(owner.stdout, 'data').then(([line]) => String(line).trim()),
    async signal(name) {
      process.kill(-owner.pid!, name);
      await once(owner, 'exit');
    },
  };
}
