import { addAbortListener } from 'node:events';

/** Stops waiting when `signal` aborts. Nothing can cancel a read or a write on a named pipe whose other end is idle. */
export async function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  const aborted = Promise.withResolvers<never>();
  using _listener = addAbortListener(signal, () => aborted.reject(signal.reason));
  return await Promise.race([work, aborted.promise]);
}
