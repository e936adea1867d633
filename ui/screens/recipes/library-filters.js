import { select } from '../../components/form.js';
import { sentenceCase } from '../../lib/format.js';
import { go, hrefWith, watchQuery } from '../../lib/route.js';
import { queryBox } from './query-box.js';

const STATES = [
  { value: '', label: 'On and off' },
  { value: 'on', label: 'On' },
  { value: 'off', label: 'Off' },
];

/** @param {import('./catalogue.js').Entry[]} entries */
export const typeChoices = (entries) => [
  { value: '', label: 'All types' },
  ...entries.map(({ type }) => ({ value: type, label: sentenceCase(type) })),
];

/**
 * The controls for the address's `column`, `of` (the type) and `state`.
 * @param {import('./catalogue.js').Entry[]} entries
 * @param {AbortSignal} signal
 */
export function libraryFilters(entries, signal) {
  /** @type {(key: string, label: string, choices: typeof STATES) => HTMLElement} */
  const choice = (key, label, choices) => {
    const control = select({ 'aria-label': label }, choices);
    control.addEventListener('change', () => go(hrefWith({ [key]: control.value, after: null, before: null })));
    watchQuery([key], signal, (query) => (control.value = query[key] ?? ''));
    return control;
  };
  return [
    queryBox('column', 'Filter by column', signal),
    choice('of', 'Filter by type', typeChoices(entries)),
    choice('state', 'Filter by state', STATES),
  ];
}
