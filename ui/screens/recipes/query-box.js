import { h } from '../../lib/dom.js';
import { go, hrefWith, watchQuery } from '../../lib/route.js';
import { debounced } from '../../lib/timing.js';

/**
 * A search box that is one key of the address.
 * @param {string} key
 * @param {string} label
 * @param {AbortSignal} signal
 */
export function queryBox(key, label, signal) {
  const input = h('input', { type: 'search', placeholder: label, 'aria-label': label });
  let sent = '';
  const send = () => go(hrefWith({ [key]: (sent = input.value), after: null, before: null }), { replace: true });
  input.addEventListener('input', debounced(send, 150, signal));
  // Its own echo must not undo what was typed since.
  watchQuery([key], signal, ({ [key]: text = '' }) => text !== sent && (input.value = sent = text));
  return input;
}
