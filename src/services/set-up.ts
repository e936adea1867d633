import { RowsmithError } from '../domain/errors.ts';
import type { Context, Session } from './context.ts';
import { startSession } from './sessions.ts';
import { createFirstUser, hasUsers, type Credentials } from './users.ts';

const SET_UP_SECONDS = 24 * 3600;

/**
 * Creates `admin` if the settings give its password. If there is still no user, returns a token for `setUp`.
 * That works on any node, and only once, since the last ADMIN can never be deleted.
 */
export async function prepareSetUp(context: Context): Promise<string | undefined> {
  const { settings, tokens } = context.app;
  if (settings.adminPassword) await createFirstUser(context, { username: 'admin', password: settings.adminPassword });
  return (await hasUsers(context)) ? undefined : (await tokens.sign('set-up', {}, SET_UP_SECONDS)).token;
}

export async function setUp(context: Context, token: string, credentials: Credentials): Promise<Session> {
  await context.app.tokens.verify('set-up', token);
  const admin = await createFirstUser(context, credentials);
  if (admin) return startSession(context, admin);
  throw new RowsmithError('CONFLICT', {
    problem: 'Rowsmith is already set up.',
    fix: 'Sign in, or ask an ADMIN to add you.',
  });
}
