import { select } from '../../components/form.js';
import { h } from '../../lib/dom.js';
import { sentenceCase } from '../../lib/format.js';
import { go, hrefWith, watchQuery } from '../../lib/route.js';

// These controls keep their value in the address. Another filter has other pages.
export const FIRST_PAGE = { after: null, before: null };

/**
 * The address's `search`.
 * @param {string} label
 * @param {AbortSignal} signal
 */
export function searchBox(label, signal) {
  const box = h('input', { type: 'search', class: 'quality-search', placeholder: label, 'aria-label': label });
  box.addEventListener('input', () => go(hrefWith({ search: box.value, ...FIRST_PAGE }), { replace: true }));
  watchQuery(['search'], signal, ({ search = '' }) => search === box.value || (box.value = search));
  return box;
}

/**
 * @param {string | undefined} search
 * @param {...(string | null)} texts
 */
export const matches = (search = '', ...texts) =>
  texts.some((text) => text?.toLowerCase().includes(search.trim().toLowerCase()));

/**
 * One of `words`, or any, under `key` in the address.
 * @param {string} key
 * @param {readonly string[]} words
 * @param {AbortSignal} signal
 */
export function wordFilter(key, words, signal) {
  const control = select({ 'aria-label': sentenceCase(key.toUpperCase()) }, [
    { value: '', label: `Any ${key}` },
    ...words.map((value) => ({ value, label: sentenceCase(value) })),
  ]);
  control.addEventListener('change', () => go(hrefWith({ [key]: control.value, ...FIRST_PAGE })));
  watchQuery([key], signal, (query) => (control.value = oneOf(words, query[key]) ?? ''));
  return control;
}

/**
 * A word that was mistyped in the address filters nothing.
 * @template {string} Word
 * @param {readonly Word[]} words
 * @param {string | undefined} text
 */
export const oneOf = (words, text) => words.find((word) => word === text?.toUpperCase());
