const QUOTED = /"([^"]*(?:""[^"]*)*)"(?=[\t\r\n]|$)/y;
const PLAIN = /[^\t\r\n]*/y;

/**
 * @param {RegExp} pattern
 * @param {string} text
 * @param {number} start
 */
function matchAt(pattern, text, start) {
  pattern.lastIndex = start;
  return pattern.exec(text);
}

/**
 * @param {string} text
 * @param {number} mostCells It stops at one more.
 * @param {boolean} readsQuotes
 */
function split(text, mostCells, readsQuotes) {
  /** @type {string[][]} */
  const rows = [];
  /** @type {string[]} */
  let row = [];
  for (let [at, cells] = [0, 0]; (at < text.length || text[at - 1] === '\t') && cells <= mostCells; cells++) {
    const quoted = readsQuotes && text[at] === '"' ? matchAt(QUOTED, text, at)?.[1] : undefined;
    // A spreadsheet adds quotes only where it must, so those around plain text belong to the value.
    const isWrapped = quoted !== undefined && /[\t\r\n"]/.test(quoted);
    const written = isWrapped ? quoted : (matchAt(PLAIN, text, at)?.[0] ?? '');
    if (row.length === 0) rows.push(row);
    row.push(isWrapped ? written.replaceAll('""', '"') : written);
    at += written.length + (isWrapped ? 2 : 0);
    if (text[at] !== '\t') row = [];
    at += text.startsWith('\r\n', at) ? 2 : 1;
  }
  return rows;
}

/** @param {string[][]} rows */
const isRectangle = (rows) => rows.every((row) => row.length === rows[0]?.length);

/**
 * Reads cells as a spreadsheet copies them: tabs between cells, and quotes around one with a tab, quote or line break.
 * @param {string} text
 * @param {number} mostCells Of a longer text, only one cell more than this is read.
 */
export function pastedCells(text, mostCells = Infinity) {
  const rows = split(text, mostCells, true);
  if (isRectangle(rows)) return rows;
  // A copied range is a rectangle. If this is not, two stray quotes, such as ditto marks, may have passed for a pair.
  const plain = split(text, mostCells, false);
  return isRectangle(plain) ? plain : rows;
}
