import { field } from '../../components/form.js';
import { h, newId } from '../../lib/dom.js';

/** @typedef {import('gql.tada').VariablesOf<typeof import('./reread.js').REREAD>['read']} ReadOptions */

export const DELIMITERS = new Map([
  [',', 'Comma'],
  [';', 'Semicolon'],
  ['\t', 'Tab'],
  ['|', 'Pipe'],
]);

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
  { name: 'headerRow', label: 'Header row', hint: 'The line with the column names; 0 for none.', isCount: true },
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
