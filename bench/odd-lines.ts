import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { customers, median, timeRun, type Figure } from './measure.ts';

const ROWS = 1_000_000;
const WIDTH = 10;

const row = (...values: string[]) => [...values, ...Array<string>(WIDTH - values.length).fill('x')].join(',');

/** Each comes last, where it wastes the whole survey of a regular file. */
const ODD_LINES = {
  'a short row': '1,Ana\n',
  'surplus values': `${row()},x\n`,
  'a cut-off row': '1,An',
  'a blank line': '\n',
  'another line end': `${row()}\r\n`,
  'a line break in a value': `${row('1', '"Ana\nEze"')}\n`,
  'an inch mark': `${row('1', '5" nail')}\n`,
  'text after a quote': `${row('1', '"Big" deal')}\n`,
  // The ids count up from 1.
  'a totals row': `${(ROWS * (ROWS + 1)) / 2},Total\n`,
};

export async function* oddLines(folder: string): AsyncGenerator<Figure> {
  const clean = customers(folder, ROWS);
  const rounds: number[] = [];
  for (let round = 0; round < 3; round++) rounds.push((await timeRun(folder, clean)).seconds);
  yield { measure: 'rowsmith run, 1M regular rows', value: median(rounds), unit: 's' };

  const [rows, path] = [await readFile(clean), join(folder, 'odd.csv')];
  for (const [name, line] of Object.entries(ODD_LINES)) {
    await writeFile(path, [rows, line]);
    const { seconds } = await timeRun(folder, path);
    yield { measure: `  with ${name}`, value: seconds / median(rounds), unit: 'times', atMost: 3 };
  }
  await rm(path);
}
