import { Client, fetchExchange, subscriptionExchange, type OperationResult } from '@urql/core';
import { createClient } from 'graphql-ws';
import { SignIn } from './operations.ts';

/** urql returns an error beside the data. This throws it. */
export function dataOf<Data>({ data, error }: OperationResult<Data>): Data {
  if (error || !data) throw error ?? new Error('The server sent no data.');
  return data;
}

/** Signs in, and returns a client that works for the token's hour. */
export async function connect(server: string, username: string, password: string): Promise<Client> {
  const url = new URL('/graphql', server).href;
  const anonymous = new Client({ url, exchanges: [fetchExchange] });
  const { signIn } = dataOf(await anonymous.mutation(SignIn, { username, password }));
  const authorization = `Bearer ${signIn.token}`;

  // The socket opens with the first subscription, and closes after the last.
  const socket = createClient({ url: url.replace(/^http/, 'ws'), connectionParams: { authorization } });
  return new Client({
    url,
    fetchOptions: { headers: { authorization } },
    exchanges: [
      // It sends an operation with a File among its variables as a multipart request.
      fetchExchange,
      subscriptionExchange({
        forwardSubscription: ({ query = '', ...request }) => ({
          subscribe: (sink) => ({ unsubscribe: socket.subscribe({ ...request, query }, sink) }),
        }),
      }),
    ],
  });
}
