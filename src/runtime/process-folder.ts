import { mkdir, mkdtempDisposable, readdir, rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';

const mine = new Set<string>();

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Makes a folder in `parent` for this process's cached and scratch files, and removes those that killed processes left. */
export async function makeProcessFolder(parent: string): Promise<AsyncDisposable & { path: string }> {
  const prefix = `rowsmith-${hostname()}-`;
  await mkdir(parent, { recursive: true, mode: 0o700 });
  for (const name of await readdir(parent)) {
    const pid = name.startsWith(prefix) ? Number(/^(\d+)-\w{6}$/.exec(name.slice(prefix.length))?.[1]) : NaN;
    // In a container, a process after a restart has the id of the one before.
    const isLeft = pid === process.pid ? !mine.has(join(parent, name)) : pid > 0 && !isRunning(pid);
    // Another user's folder in a shared parent is not ours to remove.
    if (isLeft) await rm(join(parent, name), { recursive: true, force: true }).catch(() => {});
  }
  const folder = await mkdtempDisposable(join(parent, `${prefix}${process.pid}-`));
  mine.add(folder.path);
  return folder;
}
