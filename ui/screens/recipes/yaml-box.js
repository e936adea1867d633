import { button } from '../../components/button.js';
import { h } from '../../lib/dom.js';

const LARGEST_FILE = 4 * 2 ** 20;
const EXAMPLE =
  'name: customers\nrules:\n  - { type: TRIM, column: name }\nchecks:\n  - { type: NOT_NULL, column: email }';

/** @param {File} file */
async function textOf(file) {
  if (file.size > LARGEST_FILE)
    throw new Error(`${file.name} is larger than 4 MB. Make sure that it is the recipe, not the data.`);
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. Save it as UTF-8, and choose it again.`);
  }
}

/**
 * A box for a recipe's text, which also takes a file: dropped on it, or chosen with `chooser`.
 * @param {{ onText: () => unknown, onError: (error: unknown) => unknown }} options
 */
export function yamlBox({ onText, onError }) {
  const input = h('textarea', {
    class: 'mono recipe-yaml-box',
    rows: 14,
    wrap: 'off',
    required: true,
    autofocus: true,
    spellcheck: 'false',
    placeholder: EXAMPLE,
    oninput: onText,
    ondrop: (event) => read(event.dataTransfer?.files[0]),
  });
  const files = h('input', { type: 'file', accept: '.yaml,.yml,.json', hidden: true });
  files.addEventListener('change', () => void read(files.files?.[0]).then(() => (files.value = '')));

  /** @param {File | undefined} file */
  async function read(file) {
    if (file)
      await textOf(file)
        .then((text) => (input.value = text))
        .then(onText, onError);
  }

  /** @param {number} line From 1. */
  function selectLine(line) {
    const lines = input.value.split('\n');
    const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
    input.focus();
    input.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    input.scrollTop = (input.scrollHeight * (line - 1)) / lines.length - input.clientHeight / 2;
  }

  const choose = button('Choose a file', { icon: 'upload', onClick: () => files.click() });
  return { input, chooser: h('div', { class: 'recipe-chooser' }, choose, files), selectLine };
}
