import { graphql } from './graphql.js';
import { subscribe } from './socket.js';

const CHANGES = graphql(`
  subscription Changes {
    changes
  }
`);

/** @typedef {import('gql.tada').ResultOf<typeof CHANGES>['changes'][number]} Topic */

const changes = new EventTarget();

/**
 * One subscription serves the whole page. It names every topic when it starts, so a reconnection refreshes all.
 * @param {AbortSignal} signal
 */
export const watchChanges = (signal) =>
  subscribe(CHANGES, {}, signal, (data) => {
    for (const topic of data.changes) changes.dispatchEvent(new Event(topic));
  });

/**
 * Calls `listener` whenever something of one of `topics` may have changed, on any node.
 * @param {Topic[]} topics
 * @param {AbortSignal} signal
 * @param {() => unknown} listener
 */
export function onChange(topics, signal, listener) {
  for (const topic of topics) changes.addEventListener(topic, listener, { signal });
}
