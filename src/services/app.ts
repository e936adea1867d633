import { mkdir } from 'node:fs/promises';
import type { MikroORM } from '@mikro-orm/postgresql';
import { RowsmithError } from '../domain/errors.ts';
import { DuckDb } from '../runtime/duckdb.ts';
import type { Log } from '../runtime/log.ts';
import type { Settings } from '../runtime/settings.ts';
import { Events } from '../store/events.ts';
import { openOrm } from '../store/orm.ts';
import { storedSecret } from '../store/secret.ts';
import { Tokens } from './tokens.ts';

/** What a process shares among its requests and jobs. */
export interface App extends AsyncDisposable {
  settings: Settings;
  log: Log;
  orm: MikroORM;
  events: Events;
  tokens: Tokens;
  /** For work that a user waits on, so that a preview never queues behind a job. */
  duckdb: DuckDb;
}

/** Opens each part in turn. They close in the reverse order, also when a later one fails to open. */
export async function openApp(settings: Settings, databaseUrl: string, log: Log): Promise<App> {
  await using opening = new AsyncDisposableStack();
  const orm = opening.adopt(await openOrm(databaseUrl, log), (opened) => opened.close());
  const events = opening.use(await Events.open(databaseUrl, log));
  const tokens = new Tokens(settings.secret ?? (await storedSecret(orm.em, 'tokens')));
  await makeTempDir(settings);
  const duckdb = opening.use(await DuckDb.open(settings));

  const opened = opening.move();
  return { settings, log, orm, events, tokens, duckdb, [Symbol.asyncDispose]: () => opened.disposeAsync() };
}

async function makeTempDir({ tempDir }: Settings): Promise<void> {
  if (tempDir === undefined) return;
  await mkdir(tempDir, { recursive: true }).catch((cause: NodeJS.ErrnoException) => {
    throw new RowsmithError('INVALID_SETTING', {
      problem: `ROWSMITH_TEMP_DIR names ${tempDir}, which cannot be made a folder (${cause.code}).`,
      fix: 'Choose a folder that this user may write to.',
      cause,
    });
  });
}
