/** As in data-grid.css. */
export const ROW_HEIGHT = 28;

// The drawn window moves in steps, so most scroll events draw nothing.
const ROW_STEP = 8;
const COLUMN_STEP = 2;
const [CHARACTER_WIDTH, CELL_PADDING, WIDEST] = [7.2, 26, 340];
const ROWS_MEASURED = 100;

/** @param {Pick<import('./data-grid.js').GridData, 'columns' | 'rows' | 'minWidth'>} data */
export function columnWidths({ columns, rows, minWidth = 64 }) {
  const measured = rows.slice(0, ROWS_MEASURED);
  return columns.map(({ name, width }, index) => {
    const longest = Math.max(name.length + 1, ...measured.map(({ cells }) => cells[index]?.value?.length ?? 0));
    return width ?? Math.round(Math.min(WIDEST, Math.max(minWidth, longest * CHARACTER_WIDTH + CELL_PADDING)));
  });
}

/**
 * The rows and columns to draw: those in view, and a margin. Each range leaves out its end.
 * @param {Element} scroller
 * @param {number} rowCount
 * @param {number[]} edges Where each column starts, and where the last ends.
 */
export function windowOf({ scrollTop, scrollLeft, clientHeight, clientWidth }, rowCount, edges) {
  const columnAt = (/** @type {number} */ x) => edges.findLastIndex((edge) => edge <= x);
  const [top, bottom] = widened(scrollTop / ROW_HEIGHT, (scrollTop + clientHeight) / ROW_HEIGHT, ROW_STEP, rowCount);
  const [left, right] = widened(
    columnAt(scrollLeft),
    columnAt(scrollLeft + clientWidth) + 1,
    COLUMN_STEP,
    edges.length - 1,
  );
  return { top, bottom, left, right };
}

/**
 * @param {number} start
 * @param {number} end
 * @param {number} step
 * @param {number} count
 * @returns {[number, number]}
 */
function widened(start, end, step, count) {
  const last = Math.min(count, (Math.ceil(end / step) + 1) * step);
  return [Math.min(last, Math.max(0, (Math.floor(start / step) - 1) * step)), last];
}
