import { graphql } from '../../api/graphql.js';
import { request } from '../../api/request.js';
import { button } from '../../components/button.js';
import { openDialog } from '../../components/dialog.js';
import { field, form } from '../../components/form.js';
import { errorNotice, notice } from '../../components/states.js';
import { isAbort, messageOf } from '../../components/toast.js';
import { fill, h } from '../../lib/dom.js';
import { counted } from '../../lib/format.js';
import { go, href } from '../../lib/route.js';
import { debounced, latestOnly } from '../../lib/timing.js';
import { yamlBox } from './yaml-box.js';

const RECIPE_FILE = graphql(`
  query RecipeFile($text: String!) {
    recipeFile(text: $text) {
      name
      ruleCount
      checkCount
      replaces {
        id
        rules {
          id
        }
        checks {
          id
        }
      }
    }
  }
`);
const IMPORT_RECIPE = graphql(`
  mutation ImportRecipe($text: String!) {
    importRecipe(text: $text) {
      id
    }
  }
`);

/** @type {(rules: number, checks: number) => string} */
const contents = (rules, checks) => `${counted(rules, 'rule')} and ${counted(checks, 'check')}`;

/** @param {import('gql.tada').ResultOf<typeof RECIPE_FILE>['recipeFile']} file */
function outcomeOf({ name, ruleCount, checkCount, replaces }) {
  const [recipe, brought] = [h('b', {}, name), contents(ruleCount, checkCount)];
  if (!replaces) return notice('good', ['This creates the recipe ', recipe, `, with ${brought}.`]);
  const lost = contents(replaces.rules.length, replaces.checks.length);
  return notice('warn', [
    'This replaces the recipe ',
    recipe,
    `: its ${lost} give way to ${brought}. To keep both, change the name.`,
  ]);
}

/** @param {{ signal: AbortSignal, onDismiss: () => unknown }} dialog */
export function openImport(dialog) {
  const { body, signal } = openDialog({ title: 'Import a recipe', kind: 'wide', ...dialog });
  const outcome = h('div', { role: 'status' });
  const submit = button('Import', { kind: 'primary', submit: true });
  const next = latestOnly(signal);
  const box = yamlBox({ onText: debounced(onText, 250, signal), onError: refuse });
  /** @type {string | undefined} The recipe that the user has been told will be replaced. */
  let warnedOf;

  /** @param {unknown} error */
  function refuse(error) {
    const line = Number(/^Line (\d+):|, on line (\d+)/.exec(messageOf(error))?.slice(1).join(''));
    fill(
      outcome,
      errorNotice(error, line > 0 && button(`Go to line ${line}`, { onClick: () => box.selectLine(line) })),
    );
  }

  /**
   * Says what importing the text would do. Undefined when it would be refused.
   * @param {AbortSignal} latest
   */
  async function inspect(latest) {
    try {
      const { recipeFile } = await request(RECIPE_FILE, { text: box.input.value }, latest);
      warnedOf = recipeFile.replaces?.id;
      submit.textContent = warnedOf ? 'Replace' : 'Import';
      fill(outcome, outcomeOf(recipeFile));
      return recipeFile;
    } catch (error) {
      if (!isAbort(error)) refuse(error);
      return undefined;
    }
  }

  function onText() {
    const latest = next();
    return box.input.value.trim() ? inspect(latest) : fill(outcome);
  }

  async function onSubmit() {
    const [text, known] = [box.input.value, warnedOf];
    const file = await inspect(signal);
    // A click that was quicker than the warning must not replace anything.
    if (!file || (file.replaces && file.replaces.id !== known)) return;
    const { importRecipe } = await request(IMPORT_RECIPE, { text });
    go(href(`/recipes/${importRecipe.id}`), { replace: true });
  }

  const actions = [box.chooser, button('Cancel', { onClick: dialog.onDismiss }), submit];
  body.append(form({ onSubmit, actions }, field('YAML or JSON', box.input, 'Paste it here, or drop a file.'), outcome));
}
