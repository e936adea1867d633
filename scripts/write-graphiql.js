// Writes GraphiQL as one page that needs no network. The renderer has no release for our major version of Yoga,
// so it stays a development dependency and the package ships only its output.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { renderGraphiQL } from '@graphql-yoga/render-graphiql';
import { checkout } from './lib/run.js';

const defaultQuery = `# Welcome to Rowsmith's API. The book icon on the left opens its reference.
#
# 1. Put in your password, and run SignIn.
# 2. Paste the token into the Headers tab below:
#      { "Authorization": "Bearer THE-TOKEN" }
# 3. Run Datasets, or leave Alerts running while a job finishes.

mutation SignIn {
  signIn(username: "admin", password: "") {
    token
  }
}

query Datasets {
  datasets(first: 10) {
    totalCount
    edges {
      node {
        id
        name
        rowCount
      }
    }
  }
}

subscription Alerts {
  qualityAlerts {
    report {
      status
      score
    }
  }
}
`;

const page = renderGraphiQL({
  title: 'Rowsmith',
  logo: 'Rowsmith',
  endpoint: '/graphql',
  subscriptionsProtocol: 'WS',
  isHeadersEditorEnabled: true,
  defaultEditorToolsVisibility: 'headers',
  // Tokens stay out of the browser's storage.
  shouldPersistHeaders: false,
  defaultQuery,
});

mkdirSync(join(checkout, 'dist'), { recursive: true });
writeFileSync(join(checkout, 'dist/graphiql.html'), page.trimStart());
