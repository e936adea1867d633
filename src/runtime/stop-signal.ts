import { constants } from 'node:os';

// One Ctrl-C can arrive several times: from the terminal, and passed on by npm and by the launcher.
const ECHO_MS = 1000;

/** Resolves at the first SIGINT, SIGTERM or SIGHUP. A later one ends the process at once. */
export function untilStopped(): Promise<NodeJS.Signals> {
  let firstAt: number | undefined;
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
      process.on(signal, () => {
        firstAt ??= performance.now();
        if (performance.now() - firstAt > ECHO_MS) process.exit(128 + constants.signals[signal]);
        resolve(signal);
      });
  });
}
