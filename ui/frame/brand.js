import { h } from '../lib/dom.js';

export const brand = () =>
  h('a', { class: 'brand', href: '#/' }, h('img', { src: '/icon.svg', alt: '', width: 20, height: 20 }), 'Rowsmith');
