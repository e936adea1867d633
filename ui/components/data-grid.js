import { h } from '../lib/dom.js';
import { cellText } from './cell-text.js';
import { copyText } from './copy.js';
import { columnWidths, ROW_HEIGHT, windowOf } from './grid-geometry.js';

import { showTooltip } from './tooltip.js';

/**
 * @typedef {object} GridColumn
 * @property {string} name
 * @property {() => import('../lib/dom.js').Child} [header] Drawn in place of the name, when the column comes into view.
 * @property {number} [width] In pixels. By default it fits the values.
 * @property {boolean} [isNumber]
 */
/** @typedef {{ value: string | null, tone?: 'changed' | 'warned' | 'failed', tip?: string }} GridCell */
/** @typedef {{ number: number, cells: GridCell[], tone?: 'failed', tip?: string }} GridRow */
/** @typedef {{ label: string, columns: GridColumn[], rows: GridRow[], headerHeight?: number, minWidth?: number }} GridData */

/** @type {Record<string, [number, number]>} */
const MOVES = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-20, 0],
  PageDown: [20, 0],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

/** A read-only grid that draws only the cells in view, so its size does not matter. It is its own scroller. */
export class DataGrid extends HTMLElement {
  /** @type {GridData} */
  #data = { label: '', columns: [], rows: [] };
  /** Where each column starts, after the row numbers, and where the last ends. */
  #edges = [0];
  #numberWidth = 0;
  #drawn = '';
  #active = { row: 0, column: 0 };
  #resizing = new ResizeObserver(() => this.#draw());

  constructor() {
    super();
    this.addEventListener('scroll', () => this.#draw(), { passive: true });
    this.addEventListener('keydown', (event) => this.#onKey(event));
  }

  connectedCallback() {
    this.role = 'grid';
    this.tabIndex = 0;
    this.#resizing.observe(this);
  }

  disconnectedCallback() {
    this.#resizing.disconnect();
  }

  /** @param {GridData} data */
  show(data) {
    const { label, columns, rows, headerHeight = ROW_HEIGHT } = data;
    this.#data = data;
    this.#edges = [0];
    for (const width of columnWidths(data)) this.#edges.push((this.#edges.at(-1) ?? 0) + width);
    this.#numberWidth = 24 + 8 * String(rows.at(-1)?.number ?? 0).length;
    Object.assign(this, { ariaLabel: label, ariaRowCount: rows.length + 1, ariaColCount: columns.length + 1 });
    this.style.setProperty('--header-height', `${headerHeight}px`);
    this.style.setProperty('--number-width', `${this.#numberWidth}px`);
    this.#moveTo(this.#active.row, this.#active.column);
    return this;
  }

  #draw() {
    const { columns, rows } = this.#data;
    const { top, bottom, left, right } = windowOf(this, rows.length, this.#edges);
    const state = [top, bottom, left, right].join();
    if (state === this.#drawn) return;
    this.#drawn = state;

    const edge = (/** @type {number} */ index) => this.#edges[index] ?? 0;
    const shown = Array.from({ length: right - left }, (_, index) => left + index);
    const tracks = [
      this.#numberWidth,
      edge(left),
      ...shown.map((column) => edge(column + 1) - edge(column)),
      edge(columns.length) - edge(right),
    ];
    const header = h(
      'div',
      { class: 'grid-header', role: 'row', 'aria-rowindex': 1 },
      h(
        'div',
        { class: 'row-number', role: 'columnheader', 'aria-colindex': 1 },
        h('span', { class: 'hidden-label' }, 'Row'),
      ),
      shown.map((column) => this.#headerCell(column)),
    );
    const padding = { 'padding-top': `${top * ROW_HEIGHT}px`, height: `${rows.length * ROW_HEIGHT}px` };
    const body = h(
      'div',
      { role: 'rowgroup', style: padding },
      rows.slice(top, bottom).map((row, index) => this.#row(row, top + index, shown)),
    );
    this.replaceChildren(
      h(
        'div',
        {
          class: 'grid-sheet',
          role: 'presentation',
          style: { '--tracks': tracks.map((width) => `${width}px`).join(' ') },
        },
        header,
        body,
      ),
    );
    this.ariaActiveDescendantElement = this.querySelector('.active');
  }

  /** @param {number} index */
  #headerCell(index) {
    const { name, header, isNumber } = /** @type {GridColumn} */ (this.#data.columns[index]);
    return h(
      'div',
      { role: 'columnheader', 'aria-colindex': index + 2 },
      header?.() ??
        h(
          'span',
          {
            class: ['column-name', isNumber && 'number'],
            dir: 'auto',
            'data-tip': name.length > 24 ? name : undefined,
          },
          name,
        ),
    );
  }

  /**
   * @param {GridRow} row
   * @param {number} place
   * @param {number[]} shown
   */
  #row({ number, cells, tone, tip }, place, shown) {
    const drawCell = (/** @type {number} */ column) => {
      const cell = cells[column] ?? { value: null };
      const isActive = place === this.#active.row && column === this.#active.column;
      const isCut = (cell.value?.length ?? 0) * 7 > (this.#edges[column + 1] ?? 0) - (this.#edges[column] ?? 0) - 20;
      const tips = [isCut && cell.value?.slice(0, 1000), cell.tip].filter(Boolean).join('\n');
      const classes = [cell.tone, isActive && 'active', this.#data.columns[column]?.isNumber && 'number'];
      const attributes = {
        role: 'gridcell',
        'aria-colindex': column + 2,
        'aria-description': cell.tip,
        'data-tip': tips || undefined,
      };
      return h(
        'div',
        { ...attributes, class: classes, onclick: () => String(getSelection()) || this.#moveTo(place, column) },
        cellText(cell.value),
      );
    };
    return h(
      'div',
      { role: 'row', 'aria-rowindex': place + 2 },
      h('div', { class: ['row-number', tone], role: 'rowheader', 'aria-colindex': 1, 'data-tip': tip }, number),
      shown.map(drawCell),
    );
  }

  /**
   * @param {number} row
   * @param {number} column
   */
  #moveTo(row, column) {
    const within = (/** @type {number} */ index, /** @type {unknown[]} */ list) =>
      Math.max(0, Math.min(index, list.length - 1));
    this.#active = { row: within(row, this.#data.rows), column: within(column, this.#data.columns) };
    this.#drawn = '';
    this.#draw();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { row, column } = this.#active;
    if (event.key === 'c' && (event.ctrlKey || event.metaKey) && !String(getSelection()))
      return void copyText(this.#data.rows[row]?.cells[column]?.value ?? '');
    const move = event.target === this ? MOVES[event.key] : undefined;
    if (!move) return;
    event.preventDefault();
    this.#moveTo(row + move[0], column + move[1]);
    this.#reveal();
    this.#draw();
    showTooltip(this.querySelector('.active'));
  }

  #reveal() {
    const { row, column } = this.#active;
    const [start = 0, end = 0] = this.#edges.slice(column, column + 2);
    const bottom = (row + 1) * ROW_HEIGHT + (this.#data.headerHeight ?? ROW_HEIGHT);
    this.scrollTop = Math.min(Math.max(this.scrollTop, bottom - this.clientHeight), row * ROW_HEIGHT);
    this.scrollLeft = Math.min(Math.max(this.scrollLeft, end + this.#numberWidth - this.clientWidth), start);
  }
}

customElements.define('data-grid', DataGrid);
