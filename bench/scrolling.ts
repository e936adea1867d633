import { chromium, type Page } from 'playwright-core';
import { findChromium } from '../scripts/lib/chromium.ts';
import { median, type Figure } from './measure.ts';
import type { Served } from './served.ts';

const [FRAMES, ROUNDS] = [240, 3];
// A brisk flick: 3,600 pixels a second at 60 frames.
const STEP = 60;
const FRAME_MS = 1000 / 60;

/** Runs in the page: scrolls the grid to and fro by a step each frame, and gives the time between the frames. */
const scrollScript = (across: number, down: number) => `(async () => {
  const grid = document.querySelector('data-grid');
  const frame = () => new Promise(requestAnimationFrame);
  const bounced = (distance, room) => room - Math.abs((distance % (2 * room)) - room);
  const [width, height] = [grid.scrollWidth - grid.clientWidth, grid.scrollHeight - grid.clientHeight];
  if (width < 10000 || height < 1000) throw new Error('The grid has too little to scroll.');
  const times = [];
  for (let count = 0, last = await frame(); count < ${FRAMES}; count++) {
    grid.scrollTo(bounced(count * ${across}, width), bounced(count * ${down}, height));
    const now = await frame();
    times.push(now - last);
    last = now;
  }
  return times;
})()`;

/** The CPU time of the page's main thread so far, in milliseconds. */
async function threadClock(page: Page): Promise<() => Promise<number>> {
  const devTools = await page.context().newCDPSession(page);
  await devTools.send('Performance.enable', { timeDomain: 'threadTicks' });
  return async () => {
    const { metrics } = await devTools.send('Performance.getMetrics');
    return (metrics.find(({ name }) => name === 'TaskDuration')?.value ?? NaN) * 1000;
  };
}

/** Frame times on a dataset's page, once the headers show their profiles. */
export async function* scrolling(
  { url, password }: Pick<Served, 'url' | 'password'>,
  datasetId: string,
): AsyncGenerator<Figure> {
  await using browser = await chromium.launch({ executablePath: findChromium() });
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(300_000);
  await page.goto(`${url}/#/datasets/${datasetId}`);
  await page.getByLabel('Username').fill('admin');
  await page.getByLabel('Password').fill(password);
  await page.keyboard.press('Enter');
  await page.getByRole('gridcell').first().waitFor();
  await page.getByRole('columnheader').getByText('% null').first().waitFor();
  const clock = await threadClock(page);

  const ways = { sideways: [STEP, 0], 'up and down': [0, STEP], 'both ways': [STEP, STEP] } as const;
  for (const [way, [across, down]] of Object.entries(ways)) {
    const [slow, busy]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      const before = await clock();
      const times = await page.evaluate<number[]>(scrollScript(across, down));
      busy.push(((await clock()) - before) / FRAMES);
      slow.push(times.toSorted((a, b) => a - b)[Math.floor(FRAMES * 0.95)] ?? NaN);
    }
    // Frame times come in multiples of FRAME_MS, so this target allows no dropped frame.
    yield {
      measure: `  scrolling ${way}: 95% of frames within`,
      value: median(slow),
      unit: 'ms',
      atMost: Math.ceil(FRAME_MS * 1.2),
    };
    yield { measure: '    main thread CPU a frame', value: median(busy), unit: 'ms' };
  }
}
