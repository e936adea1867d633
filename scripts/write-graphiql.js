// Writes GraphiQL as one page that needs no network. The renderer has no release for our major version of Yoga,
// so it stays a development dependency and the package ships only its output.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { renderGraphiQL } from '@graphql-yoga/render-graphiql';
import { checkout } from './lib/run.js';

const defaultQuery = `# 1. Fill in your password and run SignIn.
# 2. Put the token in Headers, below:
#    { "Authorization": "Bearer TOKEN" }
# 3. Run Me. The book icon on the left
#    lists all else that you can ask.

mutation SignIn {
  signIn(username: "admin", password: "") {
    token
  }
}

query Me {
  me {
    username
  }
}
`;

// The renderer takes its options as JSON, so those that are not JSON join them in the page.
const START = 'YogaGraphiQL.renderYogaGraphiQL(';
const startWithMoreOptions = `((root, options) => {
  let headers = '';
  ${START}root, {
    ...options,
    // A WebSocket has no headers, so subscriptions send them as connection parameters.
    onEditHeaders: (text) => (headers = text),
    connectionParams: () => JSON.parse(headers.trim() || '{}'),
    // A query may hold a password. By default it would be copied to the address bar, and stored for good.
    onEditQuery: () => {},
    storage: sessionStorage,
  });
})(`;

const page = renderGraphiQL({
  title: 'Rowsmith',
  // The title is shown as well, in the same place.
  logo: ' ',
  endpoint: '/graphql',
  subscriptionsProtocol: 'WS',
  isHeadersEditorEnabled: true,
  defaultEditorToolsVisibility: 'headers',
  // Tokens stay out of the browser's storage.
  shouldPersistHeaders: false,
  defaultQuery,
});
if (!page.includes(START)) throw new Error('The GraphiQL page no longer starts the way this script expects.');

mkdirSync(join(checkout, 'dist'), { recursive: true });
writeFileSync(join(checkout, 'dist/graphiql.html'), page.trimStart().replace(START, startWithMoreOptions));
