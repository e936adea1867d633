import { RowsmithError } from '../domain/errors.ts';
import { passwordSchema } from '../domain/password.ts';
import { User, type Role } from '../store/entities/user.ts';
import { publish } from '../store/events.ts';
import { exclusively } from '../store/lock.ts';
import type { Context } from './context.ts';
import { getById } from './find.ts';
import { nameSchema, parseInput } from './input.ts';
import { findPage, type Page, type PageRequest } from './page.ts';
import { hashPassword } from './passwords.ts';

export const usernameSchema = nameSchema.toLowerCase();

export interface Credentials {
  username: string;
  password: string;
}

const hash = (password: string) => hashPassword(parseInput('password', passwordSchema, password));

const toStored = async ({ username, password }: Credentials) => ({
  username: parseInput('username', usernameSchema, username),
  passwordHash: await hash(password),
});

export const listUsers = (context: Context, request: PageRequest): Promise<Page<User>> =>
  findPage(context, User, { orderBy: { username: 'asc' } }, request);

export async function createUser(context: Context, input: Credentials & { role: Role }): Promise<User> {
  const { username, passwordHash } = await toStored(input);
  return exclusively(context.em, 'users', async (em) => {
    if (await em.count(User, { username }))
      throw new RowsmithError('CONFLICT', {
        problem: `There is already a user "${username}".`,
        fix: 'Choose another username.',
        field: ['username'],
      });
    const user = em.create(User, { username, passwordHash, role: input.role });
    await em.flush();
    await publish(em, 'user', user.id);
    return user;
  });
}

export const hasUsers = async ({ em }: Context): Promise<boolean> => (await em.count(User)) > 0;

/** Creates an ADMIN if there is no user at all, and otherwise returns null. */
export async function createFirstUser(context: Context, credentials: Credentials): Promise<User | null> {
  if (await hasUsers(context)) return null;
  const stored = await toStored(credentials);
  return exclusively(context.em, 'users', async (em) =>
    (await hasUsers({ ...context, em })) ? null : em.create(User, { ...stored, role: 'ADMIN' }),
  );
}

export async function updateUser(
  context: Context,
  id: string,
  { role, password }: { role?: Role; password?: string },
): Promise<User> {
  const passwordHash = password === undefined ? undefined : await hash(password);
  return exclusively(context.em, 'users', async (em) => {
    const user = await getById({ ...context, em }, User, id);
    if (role === 'USER') await keepAnAdmin({ ...context, em }, user);
    user.role = role ?? user.role;
    if (passwordHash) em.assign(user, { passwordHash, tokenVersion: user.tokenVersion + 1 });
    await publish(em, 'user', id);
    return user;
  });
}

export function deleteUser(context: Context, id: string): Promise<string> {
  return exclusively(context.em, 'users', async (em) => {
    const user = await getById({ ...context, em }, User, id);
    await keepAnAdmin({ ...context, em }, user);
    em.remove(user);
    await publish(em, 'user', id);
    return id;
  });
}

async function keepAnAdmin({ em }: Context, leaving: User): Promise<void> {
  if (await em.count(User, { role: 'ADMIN', id: { $ne: leaving.id } })) return;
  throw new RowsmithError('CONFLICT', {
    problem: `"${leaving.username}" is the only ADMIN.`,
    fix: 'Make another user an ADMIN first.',
  });
}
