import { join } from 'node:path';
import { customers, LAUNCHER, median, timeRun, timeScript, type Figure } from './measure.ts';

export async function* parquet(folder: string): AsyncGenerator<Figure> {
  const csv = customers(folder, 1_000_000);
  const input = join(folder, 'customers.parquet');
  await timeScript([LAUNCHER, 'run', csv, '--out', input]);
  const [fromCsv, fromParquet]: [number[], number[]] = [[], []];
  for (let round = 0; round < 3; round++) {
    fromCsv.push((await timeRun(folder, csv)).seconds);
    fromParquet.push((await timeRun(folder, input)).seconds);
  }
  yield { measure: 'rowsmith run, 1M rows of Parquet', value: median(fromParquet), unit: 's' };
  yield { measure: '  against CSV', value: median(fromParquet) / median(fromCsv), unit: 'times', atMost: 1.5 };
}
