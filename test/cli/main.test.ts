import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { workspace } from '../support/cli.ts';

test.each([
  [['--version'], { exit: 0, stdout: `${manifest.version}\n` }],
  [['--help'], { exit: 0, stdout: expect.stringContaining('Commands:') }],
  [['help', 'run'], { exit: 0, stdout: expect.stringMatching(/--recipe[^]*Examples:/) }],
  [[], { exit: 2, stdout: '', stderr: expect.stringContaining('Usage:') }],
  [
    ['\x1B[2Jrun'],
    { exit: 2, stderr: expect.stringMatching(/^INVALID_OPTION: There is no command "\\u001b\[2Jrun".*\n$/) },
  ],
])('rowsmith %j', async (args, expected) => {
  expect(await workspace().rowsmith(args)).toMatchObject(expected);
});
