import type { EntityManager } from '@mikro-orm/postgresql';

/**
 * Runs `work` in a transaction, after every other of the same name on any node has ended.
 * Its entity manager starts empty, so all that it reads was read under the lock.
 */
export function exclusively<Result>(
  em: EntityManager,
  name: string,
  work: (em: EntityManager) => Promise<Result>,
): Promise<Result> {
  return em.transactional(
    async (transaction) => {
      await transaction.execute('SELECT pg_advisory_xact_lock(hashtextextended(?, 0))', [`rowsmith:${name}`]);
      return work(transaction);
    },
    { clear: true },
  );
}
