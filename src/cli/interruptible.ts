const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const CLEAN_UP_MS = 5000;

/**
 * Runs work that a signal such as Ctrl-C aborts. Once the work has cleaned up, the process dies of that signal,
 * which is what tells a shell to stop its loop or script too.
 */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  let received: NodeJS.Signals | undefined;

  function finish(): void {
    for (const name of SIGNALS) process.off(name, onSignal);
    if (received) process.kill(process.pid, received);
  }
  function onSignal(name: NodeJS.Signals): void {
    received ??= name;
    controller.abort();
    setTimeout(finish, CLEAN_UP_MS);
  }

  for (const name of SIGNALS) process.on(name, onSignal);
  try {
    return await work(controller.signal);
  } finally {
    finish();
  }
}
