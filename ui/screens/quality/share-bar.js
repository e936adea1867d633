import { h } from '../../lib/dom.js';

/**
 * An ornament beside a number.
 * @param {number} pct
 * @param {import('../../components/badges.js').Tone} tone
 */
export const shareBar = (pct, tone) =>
  h('span', { class: ['quality-share', tone], style: { '--share': pct > 0 ? `max(2px, ${pct}%)` : '0%' } });
