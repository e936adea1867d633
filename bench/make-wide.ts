import { writeFile } from 'node:fs/promises';

const WORDS = ['North', ' south', 'EAST ', 'west', 'Café', '', 'call back', 'n/a'];

/** Writes a seeded CSV whose columns take turns at holding words, amounts, dates and codes. */
export async function makeWide(path: string, rows: number, columns: number): Promise<string> {
  let state = 1;
  const int = (below: number) => (state = (state * 48_271) % 2_147_483_647) % below;
  const makers = [
    () => WORDS[int(WORDS.length)],
    () => (int(1e6) / 100).toFixed(2),
    () => `${1990 + int(40)}-0${1 + int(9)}-${10 + int(19)}`,
    () => int(1e9).toString(36),
  ];
  const line = (cell: (column: number) => unknown) => `${Array.from({ length: columns }, (_, i) => cell(i)).join()}\n`;
  function* lines() {
    yield line((column) => `column_${column + 1}`);
    for (let row = 0; row < rows; row++) yield line((column) => makers[column % makers.length]?.());
  }
  await writeFile(path, lines());
  return path;
}
