/**
 * Calls `work` once its callers have paused for `ms`, unless `signal` has aborted by then.
 * @param {() => unknown} work
 * @param {number} ms
 * @param {AbortSignal} [signal]
 */
export function debounced(work, ms, signal) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(() => signal?.aborted || work(), ms);
  };
}

/**
 * Returns a function that aborts the signal it gave last time and gives a new one, so only the latest request shows.
 * @param {AbortSignal} parent
 */
export function latestOnly(parent) {
  let current = new AbortController();
  return () => {
    current.abort();
    current = new AbortController();
    return AbortSignal.any([parent, current.signal]);
  };
}

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
