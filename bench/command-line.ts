import assert from 'node:assert/strict';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { customers, median, timeRun, timeScript, type Figure } from './measure.ts';

export async function* commandLine(folder: string): AsyncGenerator<Figure> {
  const small: number[] = [];
  for (let round = 0; round < 7; round++) small.push((await timeRun(folder, customers(folder, 1000))).seconds);
  yield { measure: 'rowsmith run, 1,000 rows', value: median(small), unit: 's', atMost: 0.6 };

  const input = customers(folder, 1_000_000);
  const [byHand, ours, memory]: [number[], number[], number[]] = [[], [], []];
  // In turns, so that a busy moment of the machine falls on both.
  for (let round = 0; round < 5; round++) {
    byHand.push((await timeScript([join(import.meta.dirname, 'duckdb.mjs'), input, join(folder, 'by-hand')])).seconds);
    const { seconds, gigabytes } = await timeRun(folder, input);
    ours.push(seconds);
    memory.push(gigabytes);
  }
  const [expected, written] = await Promise.all([
    readFile(join(folder, 'by-hand/clean.csv')),
    readFile(join(folder, 'clean.csv')),
  ]);
  assert.ok(written.equals(expected), 'Rowsmith and the hand-written SQL wrote different clean rows.');
  yield { measure: 'Hand-written SQL, 1M rows', value: median(byHand), unit: 's' };
  yield { measure: 'rowsmith run, 1M rows', value: median(ours), unit: 's' };
  yield { measure: '  against hand-written SQL', value: median(ours) / median(byHand), unit: 'times', atMost: 1.8 };
  yield { measure: '  peak memory', value: median(memory), unit: 'GB' };
}

export async function* largeFile(folder: string): AsyncGenerator<Figure> {
  const limit = ['--memory-limit', '1GB', '--temp-dir', folder];
  const small: number[] = [];
  for (let round = 0; round < 3; round++)
    small.push((await timeRun(folder, customers(folder, 1_000_000), ...limit)).seconds);
  const input = customers(folder, 10_000_000);
  const { seconds, gigabytes } = await timeRun(folder, input, ...limit);
  await rm(input);
  yield { measure: 'rowsmith run, 10M rows, memory limit 1 GB', value: seconds, unit: 's' };
  yield { measure: '  against 1M rows', value: seconds / median(small), unit: 'times', atMost: 15 };
  yield { measure: '  peak memory', value: gigabytes, unit: 'GB', atMost: 1.5 };
}
