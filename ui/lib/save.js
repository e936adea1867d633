import { h } from './dom.js';

/**
 * @param {string} url A download link, whose answer names the file.
 * @param {string} [filename]
 */
export const saveLink = (url, filename = '') => h('a', { href: url, download: filename }).click();

/**
 * @param {string} filename
 * @param {string} text
 */
export function saveText(filename, text) {
  const url = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }));
  saveLink(url, filename);
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
