import { h } from '../lib/dom.js';
import { compact, count } from '../lib/format.js';

/**
 * @typedef {object} ChartData
 * @property {string[]} labels One for each place along the axis.
 * @property {{ name: string, colour: `--${string}`, values: number[] }[]} series `colour` names a CSS token.
 */

/**
 * A canvas knows neither `var()` nor `light-dark()`, so an element resolves the token.
 * @param {HTMLElement} element
 * @param {string} token
 */
function colourOf(element, token) {
  element.style.color = `var(${token})`;
  return getComputedStyle(element).color;
}

/**
 * @param {(token: string) => string} colour
 * @param {string} family
 * @returns {import('chart.js').ChartOptions<'bar'>}
 */
function optionsOf(colour, family) {
  const font = { family, size: 11 };
  const ticks = { color: colour('--muted'), font };
  return {
    animation: false,
    maintainAspectRatio: false,
    locale: 'en',
    interaction: { mode: 'index', intersect: false },
    datasets: { bar: { borderRadius: 2, maxBarThickness: 28, categoryPercentage: 0.85 } },
    scales: {
      x: {
        stacked: true,
        grid: { display: false },
        border: { color: colour('--line-strong') },
        ticks: { ...ticks, maxRotation: 0, autoSkipPadding: 20 },
      },
      y: {
        stacked: true,
        grid: { color: colour('--line'), drawTicks: false },
        border: { display: false },
        ticks: { ...ticks, padding: 8, precision: 0, maxTicksLimit: 5, callback: (value) => compact(Number(value)) },
      },
    },
    plugins: {
      legend: {
        align: 'end',
        labels: { ...ticks, padding: 16, boxWidth: 8, boxHeight: 8, useBorderRadius: true, borderRadius: 2 },
      },
      tooltip: {
        backgroundColor: colour('--raised'),
        borderColor: colour('--line-strong'),
        borderWidth: 1,
        titleColor: colour('--text'),
        bodyColor: colour('--text'),
        titleFont: font,
        bodyFont: font,
        padding: 8,
        boxWidth: 8,
        boxHeight: 8,
        boxPadding: 4,
      },
    },
  };
}

/**
 * The same figures, for those who cannot see the canvas.
 * @param {string} label
 * @param {string} axis
 * @param {ChartData} data
 */
const tableOf = (label, axis, { labels, series }) =>
  h(
    'table',
    { 'aria-label': label },
    h(
      'tr',
      {},
      [axis, ...series.map(({ name }) => name)].map((name) => h('th', { scope: 'col' }, name)),
    ),
    labels.map((name, place) =>
      h(
        'tr',
        {},
        h('th', { scope: 'row' }, name),
        series.map(({ values }) => h('td', {}, count(values[place] ?? 0))),
      ),
    ),
  );

/**
 * Stacked bars in the theme's colours. `element` is as high as its CSS says, and `show` changes the bars in place.
 * @param {{ label: string, axis: string, signal: AbortSignal }} options `axis` says what the labels are, such as "Hour".
 */
export function barChart({ label, axis, signal }) {
  const canvas = h('canvas', { 'aria-hidden': true });
  const alternative = h('div', { class: 'hidden-label' });
  const element = h('div', { class: 'chart', style: { position: 'relative' } }, canvas, alternative);
  /** @type {import('chart.js').Chart<'bar', number[], string> | undefined} */
  let chart;
  /** @type {ChartData | undefined} */
  let shown;

  async function paint() {
    // Only a page that draws a chart pays for the library. Without it, the table shows.
    await Promise.all([import('../vendor/chart.js/chart.umd.min.js').catch(() => {}), document.fonts.ready]);
    if (signal.aborted || !shown) return;
    if (!globalThis.Chart) return alternative.classList.remove('hidden-label');
    const colour = colourOf.bind(null, canvas);
    const datasets = shown.series.map(({ name, colour: token, values }, place) =>
      Object.assign(chart?.data.datasets[place] ?? {}, {
        label: name,
        data: [...values],
        backgroundColor: colour(token),
        hoverBackgroundColor: colour(token),
      }),
    );
    chart ??= new Chart(canvas, { type: 'bar', data: { labels: shown.labels, datasets } });
    chart.data = { labels: shown.labels, datasets };
    chart.options = optionsOf(colour, getComputedStyle(canvas).fontFamily);
    chart.update();
  }

  const themeChoice = new MutationObserver(paint);
  themeChoice.observe(document.documentElement, { attributeFilter: ['data-theme'] });
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', paint, { signal });
  signal.addEventListener('abort', () => {
    themeChoice.disconnect();
    chart?.destroy();
  });

  /** @param {ChartData} data */
  function show(data) {
    if (JSON.stringify(data) === JSON.stringify(shown)) return;
    shown = data;
    alternative.replaceChildren(tableOf(label, axis, data));
    void paint();
  }
  return { element, show };
}
