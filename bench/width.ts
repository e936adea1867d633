import { join } from 'node:path';
import { makeWide } from './make-wide.ts';
import { LAUNCHER, timeScript, type Figure } from './measure.ts';

export async function* width(folder: string): AsyncGenerator<Figure> {
  async function run(columns: number) {
    const input = await makeWide(join(folder, `wide-${columns}.csv`), 100, columns);
    return timeScript([LAUNCHER, 'run', input, '--out', join(folder, 'wide-clean.csv')]);
  }
  const [narrow, wide] = [await run(1600), await run(16_000)];
  yield { measure: 'rowsmith run, 100 rows of 16,000 columns', value: wide.seconds, unit: 's' };
  yield { measure: '  against 1,600 columns', value: wide.seconds / narrow.seconds, unit: 'times', atMost: 15 };
  yield { measure: '  peak memory', value: wide.gigabytes, unit: 'GB' };
}
