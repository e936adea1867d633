import { randomUUID } from 'node:crypto';
import { connect } from 'node:net';
import { json } from 'node:stream/consumers';
import { Client } from 'pg';
import { inject } from 'vitest';

/** Runs SQL on a connection of its own, and returns the rows. */
export async function query(url, text) {
  const client = new Client(url);
  await client.connect();
  try {
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}

/** A new, empty database in the test run's cluster. `drop` also ends any session that is still open on it. */
export async function createDatabase() {
  const cluster = await json(connect(inject('clusterSocket')));
  if (cluster.error) throw new Error(cluster.error);

  const name = `test_${randomUUID().replaceAll('-', '')}`;
  await query(cluster.url, `CREATE DATABASE ${name} TEMPLATE template0`);
  const url = new URL(cluster.url);
  url.pathname = name;
  return {
    url: url.href,
    async drop() {
      await query(cluster.url, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`);
    },
  };
}
