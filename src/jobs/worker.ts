import { RowsmithError } from '../domain/errors.ts';
import type { App } from '../services/app.ts';
import { createContext } from '../services/context.ts';
import { giveUpJob } from '../services/job-attempt.ts';
import { handleJob } from './handle-job.ts';

const outOfAttempts = () =>
  new RowsmithError('JOB_FAILED', {
    problem: 'Every attempt ended with its worker’s death or with an error in Rowsmith.',
    fix: 'Look for the job’s trace id in the log. If a worker ran out of memory, lower ROWSMITH_MEMORY_LIMIT. Then retry the job.',
  });

/** Takes jobs from the queue. Disposing of it hands the running ones back, for another worker to finish. */
export async function startWorker(app: App): Promise<AsyncDisposable> {
  const stopping = new AbortController();
  const stopTaking = await app.queue.work(app.settings.concurrency, {
    run: (delivery) => handleJob(app, delivery, stopping.signal),
    lost: (entry) => giveUpJob(createContext(app), entry, outOfAttempts()),
  });
  return {
    async [Symbol.asyncDispose]() {
      const stopped = stopTaking();
      stopping.abort();
      await stopped;
    },
  };
}
