/// <reference path="../../../../src/domain/raw-json.d.ts" />

// JSON.parse names the place of only some faults, in each browser's own words, and lets a repeated key drop a value.

const TOKEN = /[ \t\r\n]*("[^"\\\r\n]*(?:\\.[^"\\\r\n]*)*"|[\w.+-]+|[^]|$)/uy;
const LITERAL = /^(?:true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)$/;

/**
 * For each place in a list of flat records: where each kind of token leads, and what to say of any other.
 * @type {Record<string, { next: Record<string, string>, wants: string }>}
 */
const GRAMMAR = {
  start: { next: { '[': 'firstRecord' }, wants: 'a list of records, which starts with [' },
  firstRecord: { next: { '{': 'firstKey', ']': 'done' }, wants: 'a record, such as {"id": 1}' },
  record: { next: { '{': 'firstKey' }, wants: 'another record after the comma' },
  firstKey: { next: { string: 'colon', '}': 'afterRecord' }, wants: 'a key in double quotes' },
  key: { next: { string: 'colon' }, wants: 'a key in double quotes after the comma' },
  colon: { next: { ':': 'value' }, wants: 'a colon' },
  value: {
    next: { string: 'afterValue', literal: 'afterValue' },
    wants: 'text in double quotes, a number, true, false or null',
  },
  afterValue: { next: { ',': 'key', '}': 'afterRecord' }, wants: 'a comma or }' },
  afterRecord: { next: { ',': 'record', ']': 'done' }, wants: 'a comma or ]' },
  done: { next: { end: 'end' }, wants: 'nothing after the list' },
};

/** @typedef {{ problem: string, offset: number, line: number, column: number }} Fault */

/**
 * @param {string} text
 * @param {number} offset
 * @param {string} problem
 * @returns {{ fault: Fault }}
 */
function faultAt(text, offset, problem) {
  const lines = text.slice(0, offset).split('\n');
  return { fault: { problem, offset, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 } };
}

/** @param {string} token */
function kindOf(token) {
  if (token === '') return 'end';
  if (token.length === 1 && '[]{}:,'.includes(token)) return token;
  return token.length > 1 && token.startsWith('"') ? 'string' : LITERAL.test(token) ? 'literal' : 'other';
}

/**
 * @param {string} token
 * @param {string} place
 */
function unexpected(token, place) {
  if (token === '"') return 'This text has no closing quote on its line.';
  if (place === 'value' && (token === '{' || token === '['))
    return 'Records must be flat. Give this value as text, or as keys of its own.';
  const found =
    token === ''
      ? 'the text ends'
      : `found ${/^[\s\p{C}]/u.test(token) ? 'an invisible character' : token.slice(0, 30)}`;
  return `Expected ${GRAMMAR[place]?.wants}, but ${found}.`;
}

/**
 * @param {string} token
 * @returns {string | undefined}
 */
function stringOf(token) {
  try {
    return JSON.parse(token);
  } catch {
    return undefined;
  }
}

/**
 * Counts the records and their columns, or finds the first fault.
 * @param {string} text
 * @returns {{ fault: Fault } | { records: number, columns: number }}
 */
export function checkRecords(text) {
  /** @type {Map<string, number>} The last record that had each key. */
  const keys = new Map();
  let [place, records] = ['start', 0];
  TOKEN.lastIndex = text.startsWith('\uFEFF') ? 1 : 0;
  while (place !== 'end') {
    const token = TOKEN.exec(text)?.[1] ?? '';
    const [offset, kind] = [TOKEN.lastIndex - token.length, kindOf(token)];
    const next = GRAMMAR[place]?.next[kind];
    if (!next) return faultAt(text, offset, unexpected(token, place));
    const string = kind === 'string' ? stringOf(token) : '';
    if (string === undefined)
      return faultAt(text, offset, 'This text holds a tab or a stray backslash. Write them as \\t and \\\\.');
    if (next === 'firstKey') records += 1;
    if (next === 'colon' && keys.get(string) === records)
      return faultAt(text, offset, `This record already has the key ${token.slice(0, 60)}.`);
    if (next === 'colon') keys.set(string, records);
    place = next;
  }
  return keys.size > 0 ? { records, columns: keys.size } : faultAt(text, 0, 'The list has no record with a key.');
}

/**
 * Each number stays as it was typed, since a JavaScript number would round 20 digits and turn 1.10 into 1.1.
 * @param {string} text
 * @returns {unknown}
 */
export const parseRecords = (text) =>
  JSON.parse(
    text.replace(/^\uFEFF/, ''),
    (_key, value, /** @type {{ source: string } | undefined} */ parsed = undefined) =>
      typeof value === 'number' ? JSON.rawJSON(parsed?.source ?? '') : value,
  );
