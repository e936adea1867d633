import { ACTIVE_STATUSES, isActive, Job } from '../store/entities/job.ts';
import type { Context } from './context.ts';
import { getById } from './find.ts';

// How far the clocks of two nodes, and a change's commit, may lag behind its time.
const SLACK_MS = 60_000;

/** Yields the job as it is, then after each change, and ends when the job does. NOT_FOUND if it is deleted. */
export async function watchJob(context: Context, id: string): Promise<AsyncIterable<Job>> {
  await getById(context, Job, id);
  return (async function* () {
    using changes = context.app.events.subscribe('job', { id, signal: context.signal });
    let told = '';
    do {
      context.em.clear();
      const job = await getById(context, Job, id);
      const state = `${job.status} ${job.progress}`;
      if (state !== told) yield job;
      told = state;
      if (!isActive(job)) return;
    } while (!(await changes.next()).done);
  })();
}

/** Yields each job that is queued or running, and then any job that changes. */
export async function* watchJobs({ app, em, signal }: Context): AsyncGenerator<Job> {
  using changes = app.events.subscribe('job', { signal });
  const inOrder = { orderBy: { updatedAt: 'asc' } } as const;
  let caughtUp = Date.now();
  yield* await em.find(Job, { status: ACTIVE_STATUSES }, inOrder);
  for await (const { ids, missed } of changes) {
    const since = new Date(caughtUp - SLACK_MS);
    caughtUp = Date.now();
    em.clear();
    yield* await em.find(Job, missed ? { updatedAt: { $gte: since } } : { id: ids }, inOrder);
  }
}
