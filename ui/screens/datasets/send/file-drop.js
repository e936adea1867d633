import { toast } from '../../../components/toast.js';
import { go, href } from '../../../lib/route.js';

/** @type {File | undefined} */
let forwarded;

/**
 * Takes a file that is dropped anywhere in the window, and marks `page` while one is dragged over it.
 * @param {HTMLElement} page
 * @param {AbortSignal} signal
 * @param {(file: File) => unknown} onFile
 */
export function acceptDrops(page, signal, onFile) {
  // The pointer enters the next element before it leaves the last.
  let depth = 0;
  const mark = (/** @type {number} */ to) => page.classList.toggle('file-over', (depth = Math.max(to, 0)) > 0);
  const holdsFiles = (/** @type {DragEvent} */ event) => event.dataTransfer?.types.includes('Files');
  addEventListener('dragenter', (event) => holdsFiles(event) && mark(depth + 1), { signal });
  addEventListener('dragleave', (event) => holdsFiles(event) && mark(depth - 1), { signal });
  addEventListener(
    'drop',
    ({ dataTransfer }) => {
      mark(0);
      const [file, ...others] = dataTransfer?.files ?? [];
      if (!file) return;
      const isFolder = [...(dataTransfer?.items ?? [])].some((item) => item.webkitGetAsEntry()?.isDirectory);
      if (isFolder || others.length > 0) toast('Drop one file at a time.', { tone: 'warn' });
      else onFile(file);
    },
    { signal },
  );
}

/**
 * Carries a dropped file to the page that adds it.
 * @param {HTMLElement} page
 * @param {AbortSignal} signal
 * @param {() => string | undefined} [name] The dataset that it is a version of.
 */
export const forwardDrops = (page, signal, name) =>
  acceptDrops(page, signal, (file) => {
    forwarded = file;
    go(href('/datasets/new', { name: name?.() }));
  });

export function takeDroppedFile() {
  const file = forwarded;
  forwarded = undefined;
  return file;
}
