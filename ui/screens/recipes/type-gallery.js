import { button } from '../../components/button.js';
import { fill, h } from '../../lib/dom.js';
import { sentenceCase } from '../../lib/format.js';
import { go, hrefWith } from '../../lib/route.js';
import { NOUNS } from './catalogue.js';
import { editorHref } from './editor.js';

const ABOUT = { rule: 'Changes a value or a column.', check: 'Judges rows.' };

/**
 * Every type of rule and check, each a click from its form.
 * @param {import('./catalogue.js').Catalogue} catalogue
 */
export function typeGallery(catalogue) {
  const label = 'Find a type, such as date or space';
  const search = h('input', { type: 'search', placeholder: label, 'aria-label': label, oninput: draw });
  const body = h('div', { class: 'recipe-scroller stack' });

  /** @param {import('./catalogue.js').Noun} noun */
  function group(noun) {
    const wanted = search.value.trim().toLowerCase();
    const types = catalogue[noun]
      .filter(({ type, description }) => `${sentenceCase(type)} ${description}`.toLowerCase().includes(wanted))
      .map(({ type, description }) => {
        const choice = button(sentenceCase(type), { onClick: () => go(editorHref({ add: noun, type })) });
        choice.dataset.tip = choice.ariaDescription = description.replaceAll('`', '');
        return choice;
      });
    const existing = button(`Add an existing ${noun}`, {
      kind: 'quiet',
      onClick: () => go(hrefWith({ open: `${noun}s` })),
    });
    return h(
      'div',
      { class: 'recipe-types' },
      h('div', { class: 'cluster' }, h('h2', {}, `Add a ${noun}`), h('p', { class: 'muted' }, ABOUT[noun]), existing),
      h('div', { class: 'cluster' }, types.length > 0 ? types : h('p', { class: 'muted' }, 'No type matches.')),
    );
  }

  function draw() {
    fill(body, NOUNS.map(group));
  }
  draw();
  return h('div', { class: 'recipe-gallery' }, h('div', { class: 'recipe-bar' }, search), body);
}
