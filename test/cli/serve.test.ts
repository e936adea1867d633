import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempDisposable } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createDatabase } from '../support/database.ts';
import { clientOf } from '../support/server.ts';

function serve(args, env = {}) {
  const child = spawn(process.execPath, ['src/cli/main.ts', 'serve', ...args], {
    env: { PATH: process.env.PATH, ...env },
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (output[name] += chunk));
  const ended = once(child, 'close').then(([code]) => ({ code, ...output }));
  const stop = (signal = 'SIGTERM') => (child.kill(signal), ended);
  onTestFinished(async () => void (await stop()));
  const url = () => vi.waitUntil(() => /listening on (\S+)\n/.exec(output.stdout)?.[1], 50_000);
  return { output, ended, stop, url };
}

async function scratch() {
  const folder = await mkdtempDisposable(join(tmpdir(), 'rowsmith-test-'));
  onTestFinished(() => folder.remove());
  return folder.path;
}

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
