import { allPages } from '../../api/all-pages.js';
import { graphql } from '../../api/graphql.js';
import { request } from '../../api/request.js';
import { button } from '../../components/button.js';
import { liveView } from '../../components/live-view.js';
import { h } from '../../lib/dom.js';
import { sentenceCase } from '../../lib/format.js';
import { href } from '../../lib/route.js';
import { latestOnly } from '../../lib/timing.js';
import { choiceGroup, keepOnly } from './choice.js';

const RULES = graphql(`
  query RulesToRun($after: String) {
    rules(active: true, first: 1000, after: $after) {
      pageInfo {
        hasNextPage
        endCursor
      }
      nodes {
        id
        name
        type
        column
        params
      }
    }
  }
`);

const CHECKS = graphql(`
  query ChecksToRun($after: String) {
    checks(active: true, first: 1000, after: $after) {
      pageInfo {
        hasNextPage
        endCursor
      }
      nodes {
        id
        name
        type
        column
        params
        severity
      }
    }
  }
`);

/**
 * What nearly all have would hide what tells them apart.
 * @type {Record<string, unknown>}
 */
const USUAL = { onError: 'REJECT', maxFailRatePct: 0 };

/** @param {{ id: string, name: string | null, type: string, column: string | null, params: unknown, severity?: string }} definition */
function choiceOf({ id, name, type, column, params, severity }) {
  const what = [sentenceCase(type), column === '*' ? 'every column' : column].filter(Boolean).join(' · ');
  const settings = Object.entries(params ?? {})
    .filter(([key, value]) => value !== false && value !== USUAL[key])
    .map(([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`);
  const hint = [name && what, severity && sentenceCase(severity), ...settings].filter(Boolean).join(' · ');
  return { id, name: name ?? what, hint };
}

/**
 * @param {AbortSignal} signal
 */
export function singleChoices(signal) {
  const view = h('div');
  const next = latestOnly(signal);
  liveView(view, {
    signal,
    topics: ['RECIPE'],
    load: () =>
      Promise.all([
        allPages(async (after) => (await request(RULES, { after }, signal)).rules),
        allPages(async (after) => (await request(CHECKS, { after }, signal)).checks),
      ]),
    draw([rules, checks]) {
      const shown = next();
      keepOnly(
        'rules',
        rules.map(({ id }) => id),
      );
      keepOnly(
        'checks',
        checks.map(({ id }) => id),
      );
      return [
        choiceGroup('rules', 'Rules, in the order that they run in', rules.map(choiceOf), shown),
        choiceGroup('checks', 'Checks', checks.map(choiceOf), shown),
      ];
    },
  });
  const library = button('Edit rules and checks', { icon: 'edit', href: href('/recipes/library') });
  return [view, h('div', { class: 'cluster job-choice-links' }, library)];
}
