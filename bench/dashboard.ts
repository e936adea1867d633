import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { makeWide } from './make-wide.ts';
import { customers, median, RECIPE, seconds, type Figure } from './measure.ts';
import { scrolling } from './scrolling.ts';
import { serve, type Served } from './served.ts';

const [ROUNDS, PAGE, TARGET_MS] = [7, 100, 200];
const ROWS = 'totalCount columns rows { row values failures { name columns } }';
const PREVIEW = `query ($input: JobInput!) { preview(input: $input, limit: ${PAGE}) {
  pairs { before after } steps { name pair } results { name severity rejects reason pairs }
  rows { row rejected before after changedBy unconvertedBy failed } } }`;

async function medianMs(work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++) times.push(await seconds(work));
  return median(times) * 1000;
}

const timed = (measure: string, value: number): Figure => ({ measure, value, unit: 'ms', atMost: TARGET_MS });

/** The slowest of the first, the middle and the last page. `field` is an owner's field of rows, up to its range. */
async function pages(api: Served, label: string, owner: string, field: string): Promise<Figure> {
  async function read(offset: number) {
    const query = `{ owner: ${owner} { page: ${field} offset: ${offset}, limit: ${PAGE}) { ${ROWS} } } }`;
    const { page } = (await api.send<{ owner: { page: { totalCount: number; rows: unknown[] } } }>(query)).owner;
    if (page.rows.length !== Math.min(PAGE, page.totalCount || NaN)) throw new Error(`${label}: a page is not full.`);
    return page.totalCount;
  }
  const total = await read(0);
  const last = Math.max(0, total - PAGE);
  const times: number[] = [];
  for (const offset of [0, Math.floor(last / 2), last]) times.push(await medianMs(() => read(offset)));
  return timed(`${label} (${total.toLocaleString('en')} rows)`, Math.max(...times));
}

async function* versionPages(api: Served, datasetId: string): AsyncGenerator<Figure> {
  const query = `{ dataset(id: "${datasetId}") { version { id } } }`;
  const { dataset } = await api.send<{ dataset: { version: { id: string } } }>(query);
  yield await pages(api, '  a page of the version', `version(id: "${dataset.version.id}")`, 'rows(');
}

async function* jobPages(api: Served, label: string, input: object, results: string[]): AsyncGenerator<Figure> {
  const job = `job(id: "${await api.runJob(input)}")`;
  yield await pages(api, `  ${label}: clean`, job, 'rows(kind: CLEAN,');
  yield await pages(api, `  ${label}: rejected`, job, 'rows(kind: REJECTED,');
  for (const result of results)
    yield await pages(api, `  ${label}: ${result}`, job, `failingRows(result: "${result}",`);
}

const preview = async (api: Served, label: string, input: object) =>
  timed(label, await medianMs(() => api.send(PREVIEW, { input })));

async function* longTable(api: Served, folder: string): AsyncGenerator<Figure> {
  const datasetId = await api.upload(customers(folder, 1_000_000));
  const reference = { datasetId, recipeId: await api.importRecipe(await readFile(RECIPE, 'utf8')) };
  yield await preview(api, '1M rows: a preview of the reference recipe', reference);
  yield* versionPages(api, datasetId);
  yield* jobPages(api, 'reference job', reference, ['regex-match:email']);
  // A third of the amounts are repeats, and a few dozen of the phone numbers.
  const repeats = ['amount', 'phone'].map((column) => ({ type: 'UNIQUE', column }));
  yield* jobPages(api, 'with repeats', { ...reference, checks: repeats }, ['unique:amount', 'unique:phone']);
  // The worst case: one page of rejected rows is spread over most of the table.
  const rare = { type: 'NUMERIC_RANGE', column: 'amount', params: { max: 99_985 } };
  yield* jobPages(api, 'few rejected', { datasetId, checks: [rare] }, []);
}

async function* wideTable(api: Served, folder: string): AsyncGenerator<Figure> {
  const datasetId = await api.upload(await makeWide(join(folder, 'wide.csv'), 50_000, 200));
  const onColumns = (columns: string[]) => ({
    datasetId,
    rules: columns.map((column) => ({ type: 'TRIM', column })),
    checks: columns.map((column) => ({ type: 'NOT_NULL', column })),
  });
  const ten = Array.from({ length: 10 }, (_, index) => `column_${20 * index + 1}`);
  yield await preview(api, '200 columns: a preview, 10 rules and 10 checks', onColumns(ten));
  yield { ...(await preview(api, '  with a rule and a check on every column', onColumns(['*']))), atMost: undefined };
  yield* versionPages(api, datasetId);
  yield* scrolling(api, datasetId);
}

export async function* dashboard(folder: string): AsyncGenerator<Figure> {
  await using api = await serve(folder);
  yield* longTable(api, folder);
  yield* wideTable(api, folder);
}
