import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import exceljs from 'exceljs';
import { parse } from 'fast-csv';
import { customers, LAUNCHER, median, timeScript, type Figure } from './measure.ts';

const EXCELJS_ALONE = `
  const { WorkbookReader } = require('exceljs').stream.xlsx;
  (async () => {
    for await (const sheet of new WorkbookReader(process.argv[1], { styles: 'cache' })) for await (const row of sheet) row.values;
  })();`;

/** The reference file as Excel would hold it, with shared strings and numbers. */
async function makeWorkbook(folder: string, rows: number): Promise<string> {
  const filename = join(folder, `customers-${rows}.xlsx`);
  const book = new exceljs.stream.xlsx.WorkbookWriter({ filename, useSharedStrings: true });
  const sheet = book.addWorksheet('Customers');
  for await (const row of createReadStream(customers(folder, rows)).pipe(parse()) as AsyncIterable<string[]>)
    sheet.addRow(row.map((value) => (/^[1-9]\d*(\.\d+)?$/.test(value) ? Number(value) : value || null))).commit();
  await book.commit();
  return filename;
}

export async function* excel(folder: string): AsyncGenerator<Figure> {
  const input = await makeWorkbook(folder, 100_000);
  const [theirs, ours, memory]: [number[], number[], number[]] = [[], [], []];
  for (let round = 0; round < 3; round++) {
    theirs.push((await timeScript(['--eval', EXCELJS_ALONE, input])).seconds);
    const { seconds, gigabytes } = await timeScript([LAUNCHER, 'run', input, '--out', join(folder, 'clean.csv')]);
    ours.push(seconds);
    memory.push(gigabytes);
  }
  yield { measure: "exceljs's streaming reader alone, 100,000 rows", value: median(theirs), unit: 's' };
  yield { measure: 'rowsmith run, XLSX of 100,000 rows', value: median(ours), unit: 's' };
  yield { measure: '  more than exceljs', value: median(ours) - median(theirs), unit: 's', atMost: 1 };
  yield { measure: '  peak memory', value: median(memory), unit: 'GB' };
}
