import { expect, test } from 'vitest';
import { workspace } from '../support/cli.ts';
import { blocksOf, commandsOf, read } from './pages.ts';

const EXAMPLES = Object.fromEntries(
  ['examples/customers.csv', 'examples/customers.yaml'].map((path) => [path, read(path)]),
);

test('each rowsmith run in the README prints what it shows, and writes its files', async () => {
  const runs = commandsOf('README.md').flatMap(({ code, shown }) =>
    Array.from(code.matchAll(/rowsmith run (?:.*\\\n)*.*/g), ([command]) => ({ command, shown })),
  );
  expect(runs).not.toEqual([]);
  for (const { command, shown } of runs) {
    const { shell, list } = workspace(EXAMPLES);
    const { exit, stderr } = await shell(command);
    expect(exit, stderr).toBe(1);
    for (const excerpt of shown.code.split('…\n')) expect(stderr).toContain(excerpt);
    const outputs = Array.from(command.matchAll(/--(?:out|rejected|report) (\S+)/g), ([, path]) => path);
    expect(list()).toEqual(['examples', ...outputs].sort());
  }
});

test('the README’s recipe fits the example file', async () => {
  const { code } = blocksOf('README.md').find(({ language }) => language === 'yaml');
  const { rowsmith } = workspace({ ...EXAMPLES, 'recipe.yaml': code });
  const { stdout } = await rowsmith(['run', 'examples/customers.csv', '--recipe', 'recipe.yaml', '--report', '-']);
  expect(JSON.parse(stdout)).toMatchObject({ rowCount: 32, rejectedRows: 2 });
});
