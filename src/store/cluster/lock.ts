import { DatabaseSync } from 'node:sqlite';
import { RowsmithError } from '../../domain/errors.ts';
import type { Layout } from './layout.ts';

const SQLITE_BUSY = 5;

/** Long enough for a server that was just killed to be gone. */
const WAIT_MS = 500;

/**
 * Keeps other servers out of the folder, and returns the function that lets go. The kernel drops a file lock however
 * its holder dies, so it is never stale, and SQLite is Node's only way to take one.
 */
export function lockFolder({ lock, dataDir }: Layout): () => void {
  const file = new DatabaseSync(lock, { timeout: WAIT_MS });
  try {
    file.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return () => file.close();
  } catch (cause) {
    file.close();
    if ((cause as { errcode?: number }).errcode !== SQLITE_BUSY) throw cause;
    throw new RowsmithError('CONFLICT', {
      problem: `Another Rowsmith server is using the data folder ${dataDir}.`,
      fix: 'Stop it, or choose another --data-dir. To add a worker to it, run `rowsmith worker`.',
    });
  }
}
