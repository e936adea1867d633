import { h } from '../lib/dom.js';
import { ago, moment } from '../lib/format.js';

setInterval(() => {
  for (const time of document.querySelectorAll('time'))
    if (time.classList.contains('ago')) time.textContent = ago(time.dateTime);
}, 30_000);

/** @param {string} iso */
export const timeAgo = (iso) => h('time', { class: 'ago', datetime: iso, 'data-tip': moment(iso) }, ago(iso));
