import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { RowsmithError } from '../../domain/errors.ts';

export interface Account {
  uid: number;
  gid: number;
}

/** PostgreSQL refuses to run as root, so root needs another account for it. Anyone else runs it as themselves. */
export function chooseAccount(data?: string): Account | undefined {
  if (process.getuid?.() !== 0) return undefined;
  if (data && existsSync(data)) {
    const { uid, gid } = statSync(data);
    if (uid !== 0) return { uid, gid };
  }
  const account = lookUp('postgres') ?? lookUp('nobody');
  if (account) return account;
  throw new RowsmithError('DATABASE_UNAVAILABLE', {
    problem: 'PostgreSQL does not run as root, and this machine has no user "postgres" or "nobody" to run it as.',
    fix: 'Run Rowsmith as another user, or set ROWSMITH_DATABASE_URL.',
  });
}

function lookUp(user: string): Account | undefined {
  const id = (flag: string) => Number.parseInt(spawnSync('id', [flag, user], { encoding: 'utf8' }).stdout);
  const account = { uid: id('-u'), gid: id('-g') };
  return account.uid > 0 ? account : undefined;
}
