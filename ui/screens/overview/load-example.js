import { graphql } from '../../api/graphql.js';
import { request } from '../../api/request.js';
import { button } from '../../components/button.js';
import { go, href } from '../../lib/route.js';

const LOAD_EXAMPLE = graphql(`
  mutation LoadExample {
    loadExample {
      id
    }
  }
`);

async function loadExample() {
  const from = location.hash;
  const { loadExample: job } = await request(LOAD_EXAMPLE);
  if (location.hash === from) go(href('/jobs', { job: job.id }));
}

/**
 * Adds the example's dataset and recipe, runs them, and opens the job.
 * @param {import('../../components/button.js').ButtonOptions} [options]
 */
export const loadExampleButton = (options) =>
  button('Load the example', { icon: 'flask', key: 'load-example', ...options, onClick: loadExample });
