import { Client } from 'pg';
import { RowsmithError } from '../../domain/errors.ts';
import { readCredentials, urlOf } from './credentials.ts';
import { clusterName, layoutOf } from './layout.ts';

/** The URL of the private PostgreSQL that a server runs in this data folder. Never starts or stops it. */
export async function joinCluster(dataDir: string): Promise<string> {
  const layout = layoutOf(dataDir);
  let cause: unknown;
  try {
    const credentials = await readCredentials(layout);
    const url = credentials && urlOf(credentials);
    if (url && (await nameOfClusterAt(url)) === clusterName(layout)) return url;
  } catch (error) {
    cause = error;
  }
  if ((cause as NodeJS.ErrnoException | undefined)?.code === 'EACCES')
    throw new RowsmithError('DATABASE_UNAVAILABLE', {
      problem: `The data folder ${layout.dataDir} belongs to another user.`,
      fix: 'Run the worker as the user who runs `rowsmith serve`.',
      cause,
    });
  throw new RowsmithError('DATABASE_UNAVAILABLE', {
    problem: `No server is running in the data folder ${layout.dataDir}.`,
    fix: 'Start `rowsmith serve` first, set ROWSMITH_DATA_DIR to its folder, or set ROWSMITH_DATABASE_URL.',
    cause,
  });
}

async function nameOfClusterAt(url: string): Promise<string | undefined> {
  const client = new Client({ connectionString: url, connectionTimeoutMillis: 5000 });
  try {
    await client.connect();
    return (await client.query<{ cluster_name: string }>('SHOW cluster_name')).rows[0]?.cluster_name;
  } finally {
    await client.end();
  }
}
