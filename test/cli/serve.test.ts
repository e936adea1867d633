import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createDatabase } from '../support/database.ts';
import { scratch, start } from '../support/processes.ts';
import { clientOf } from '../support/server.ts';

const serve = (args, env) => start(['serve', ...args], env);

test('it starts a private cluster, prints a set-up link, stops cleanly, and keeps its users and their tokens', async () => {
  const args = ['--port', '0', '--data-dir', join(await scratch(), 'data')];
  const first = serve(args);
  const url = await first.url();
  const [, link] = /\/#set-up=(\S+)/.exec(first.output.stdout);
  const { setUp } = await clientOf(url).data(
    'mutation ($link: String!) { setUp(token: $link, username: "ann", password: "long enough") { token } }',
    { link },
  );
  const { code, stderr } = await first.stop('SIGINT');
  expect(code).toBe(0);
  expect(stderr).not.toContain(link);
  expect(
    stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).msg),
  ).toContain('Request');

  const second = serve(args);
  expect(await clientOf(await second.url(), setUp.token).data('{ me { username } }')).toEqual({
    me: { username: 'ann' },
  });
  expect(await second.stop('SIGTERM')).toMatchObject({ code: 0, stdout: expect.not.stringContaining('set-up') });
});

test('a port in use, and a database that does not answer, get coded errors', async () => {
  const database = await createDatabase();
  onTestFinished(database.drop);
  const holder = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await once(holder, 'listening');
  onTestFinished(() => void holder.close());
  const { port } = holder.address();
  const args = ['--port', String(port), '--data-dir', await scratch()];

  const [busy, unreachable] = await Promise.all(
    [database.url, `postgres://ann@127.0.0.1:${port}/x`].map(
      (url) => serve(args, { ROWSMITH_DATABASE_URL: url }).ended,
    ),
  );
  expect(busy).toMatchObject({ code: 2, stderr: expect.stringContaining(`INVALID_SETTING: Port ${port} of`) });
  expect(unreachable).toMatchObject({ code: 2, stderr: expect.stringMatching(/^DATABASE_UNAVAILABLE: /) });
});

test('an unknown flag is named', async () => {
  const stderr = expect.stringMatching(/^INVALID_OPTION: .*--prot/);
  expect(await serve(['--prot', '1']).ended).toMatchObject({ code: 2, stderr });
});
