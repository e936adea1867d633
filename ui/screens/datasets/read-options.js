import { field } from '../../components/form.js';
import { h, newId } from '../../lib/dom.js';

/** @typedef {import('gql.tada').VariablesOf<typeof import('./reread.js').REREAD>['read']} ReadOptions */

export const DELIMITERS = new Map([
  [',', 'Comma'],
  [';', 'Semicolon'],
  ['\t', 'Tab'],
  ['|', 'Pipe'],
]);

/** @param {string[]} values */
const offered = (...values) => new Map(values.map((value) => [value, value]));

/**
 * A line for each of the API's read options. `choices` maps values to what may be typed for them.
 * @type {{ name: keyof ReadOptions, label: string, hint: string, isCount?: boolean, choices?: Map<string, string> }[]}
 */
const FIELDS = [
  {
    name: 'delimiter',
    label: 'Delimiter',
    hint: 'What separates values: comma, semicolon, tab, pipe, or any one character.',
    choices: DELIMITERS,
  },
  {
    name: 'encoding',
    label: 'Encoding',
    hint: 'For text that is not UTF-8.',
    choices: offered('windows-1252', 'windows-1250', 'windows-1251', 'utf-16le', 'shift_jis', 'gbk'),
  },
  {
    name: 'sheet',
    label: 'Sheet',
    hint: 'In a workbook: its name, or its number from 1. In JSON: the key of the array.',
  },
  { name: 'headerRow', label: 'Header row', hint: 'The line with the column names; 0 for none.', isCount: true },
  {
    name: 'skipLastRows',
    label: 'Skip last rows',
    hint: 'Rows at the end that are no data; 0 keeps a totals row.',
    isCount: true,
  },
  {
    name: 'format',
    label: 'Format',
    hint: 'Only if the content was mistaken.',
    choices: offered('csv', 'xlsx', 'xls', 'json', 'jsonl', 'parquet', 'nem12'),
  },
];

/**
 * A field that is left empty is not sent, so the server finds it from the file.
 * @param {unknown} [given] The options to start from.
 */
export function readOptionFields(given) {
  const initial = new Map(Object.entries(given ?? {}));
  const controls = FIELDS.map(({ name, label, hint, isCount, choices }) => {
    const value = initial.get(name);
    const offers =
      choices &&
      h(
        'datalist',
        { id: newId() },
        Array.from(choices.values(), (choice) => h('option', { value: choice })),
      );
    const input = h('input', {
      value: choices?.get(value) ?? value,
      placeholder: 'Automatic',
      autocomplete: 'off',
      list: offers?.id,
      ...(isCount && { type: 'number', min: 0, max: 1e9 }),
    });
    return { name, input, element: [field(label, input, hint), offers] };
  });
  return {
    element: h(
      'div',
      { class: 'read-options' },
      controls.map(({ element }) => element),
    ),
    /** @returns {ReadOptions} */
    value: () =>
      Object.fromEntries(
        controls
          .filter(({ input }) => input.value !== '')
          .map(({ name, input }) => [
            name,
            input.type === 'number' ? input.valueAsNumber : input.value.trim() || input.value,
          ]),
      ),
  };
}
