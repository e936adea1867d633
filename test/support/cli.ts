import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const LAUNCHER = join(import.meta.dirname, '../../bin/rowsmith.js');

/** A folder with the given files, which lasts for one test, and the real command to run in it. */
export function workspace(files = {}) {
  const [folder, temp] = ['work', 'temp'].map((name) => mkdtempSync(join(tmpdir(), `rowsmith-${name}-`)));
  onTestFinished(() => [folder, temp].forEach((path) => rmSync(path, { recursive: true, force: true })));
  const path = (name) => join(folder, name);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  }

  function launch(program, args, env) {
    const inherited = Object.entries(process.env).filter(([name]) => !/^(ROWSMITH_|FORCE_COLOR)/.test(name));
    const child = spawn(program, args, {
      cwd: folder,
      env: { ...Object.fromEntries(inherited), TMPDIR: temp, ...env },
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    child.stdin.on('error', () => {});
    const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    return { child, ended: ended.then(([stdout, stderr, [exit, signal]]) => ({ exit, signal, stdout, stderr })) };
  }

  function finish({ child, ended }, stdin) {
    child.stdin.end(stdin);
    return ended;
  }

  const start = (args, { env } = {}) => launch(process.execPath, [LAUNCHER, ...args], env);
  return {
    path,
    read: (name) => readFileSync(path(name), 'utf8'),
    list: () => readdirSync(folder).sort(),
    /** What the command has in its temporary folder. */
    listTemp: () => readdirSync(temp, { recursive: true }),
    /** Starts the command with its standard input open. */
    start,
    rowsmith: (args, { env, stdin } = {}) => finish(start(args, { env }), stdin),
    /** Runs a bash script in which `rowsmith` is the command. */
    shell: (script) =>
      finish(
        launch('bash', ['-c', `rowsmith() { "$0" "$LAUNCHER" "$@"; }; ${script}`, process.execPath], { LAUNCHER }),
      ),
  };
}
