import { PassThrough } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ProgressBar } from '../../src/cli/progress-bar.ts';

beforeEach(() => {
  vi.useFakeTimers({ toFake: ['performance'] });
  vi.stubEnv('TERM', 'xterm');
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

/** The lines drawn for a run, on a stand-in for a terminal. */
function drawn({ isTTY, ms }) {
  const stream = Object.assign(new PassThrough(), { isTTY, columns: 30 });
  {
    using bar = new ProgressBar(stream);
    vi.advanceTimersByTime(ms);
    bar.update({ phase: 'apply', fraction: 0.5 });
    bar.update({ phase: 'judge', fraction: 0 });
  }
  return stripVTControlCharacters(String(stream.read() ?? ''))
    .split('\r')
    .slice(1);
}

test('long work on a terminal shows a bar that fits, and then clears it', () => {
  expect(drawn({ isTTY: true, ms: 2000 })).toEqual([
    'Cleaning ███░░░░░░░  25%  2 s',
    'Checking █████░░░░░  50%  2 s',
    '',
  ]);
});

test.each([
  { isTTY: true, ms: 100 },
  { isTTY: false, ms: 2000 },
])('%j shows none', (given) => {
  expect(drawn(given)).toEqual([]);
});
