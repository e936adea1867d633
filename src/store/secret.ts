import { randomBytes } from 'node:crypto';
import type { EntityManager } from '@mikro-orm/postgresql';
import { Secret } from './entities/secret.ts';

/** The secret of that name. The first node to ask makes it. */
export async function storedSecret(em: EntityManager, name: string): Promise<string> {
  await em
    .fork()
    .upsert(Secret, { name, value: randomBytes(32).toString('base64url') }, { onConflictAction: 'ignore' });
  return (await em.fork().findOneOrFail(Secret, name)).value;
}
