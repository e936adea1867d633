import { graphql } from '../../api/graphql.js';
import { request } from '../../api/request.js';
import { button } from '../../components/button.js';
import { datasetPicker } from '../../components/dataset-picker.js';
import { pageHeader, tabs } from '../../components/layout.js';
import { liveView } from '../../components/live-view.js';
import { cursorPager, PAGE_INFO, pageVariables } from '../../components/pager.js';
import { emptyState } from '../../components/states.js';
import { fill, h } from '../../lib/dom.js';
import { sentenceCase } from '../../lib/format.js';
import { go, href, hrefWith, watchQuery } from '../../lib/route.js';
import { FIRST_PAGE, oneOf } from '../quality/filters.js';
import { openJobDrawer } from './job-drawer.js';
import { jobTable, LISTED_JOB } from './job-table.js';

const JOBS = graphql(
  `
    query JobList($datasetId: ID, $status: [JobStatus!], $first: Int, $after: String, $last: Int, $before: String) {
      jobs(datasetId: $datasetId, status: $status, first: $first, after: $after, last: $last, before: $before) {
        totalCount
        pageInfo {
          ...PageInfo
        }
        nodes {
          ...ListedJob
        }
      }
    }
  `,
  [PAGE_INFO, LISTED_JOB],
);

const STATUSES = /** @type {const} */ (['QUEUED', 'PROCESSING', 'COMPLETED', 'BLOCKED', 'FAILED', 'CANCELLED']);

/** @param {{ dataset?: string, status?: string, after?: string, before?: string }} query */
const noJobs = ({ dataset, status, after, before }) =>
  status || after || before
    ? emptyState({
        icon: 'search',
        title: 'No job matches',
        actions: button('Show all', { href: href('/jobs', { dataset }) }),
      })
    : emptyState({
        icon: 'jobs',
        title: dataset ? 'No jobs on this dataset yet' : 'No jobs yet',
        text: 'A job runs a recipe on a dataset. It gives the clean rows, the rejected rows and a report.',
        actions: button('Run a job', { icon: 'play', href: href('/jobs/new', { dataset }) }),
      });

/** @type {import('../../frame/screens.js').Screen} */
export function show(page, { signal }) {
  const [actions, statuses, list] = [h('div'), h('div', { class: 'job-statuses' }), h('div')];
  const onChoose = (/** @type {string} */ dataset) => go(hrefWith({ dataset, ...FIRST_PAGE }));
  const picker = datasetPicker({ signal, none: 'All datasets', onChoose });
  page.append(pageHeader('Jobs', { actions }), h('div', { class: 'toolbar' }, statuses, picker), list);

  watchQuery(['status', 'dataset', 'after', 'before'], signal, (query, shown) => {
    const { dataset } = query;
    const status = oneOf(STATUSES, query.status);
    const links = [undefined, ...STATUSES].map((word) => ({
      label: word ? sentenceCase(word) : 'All',
      href: href('/jobs', { status: word, dataset }),
      current: word === status,
    }));
    fill(statuses, tabs('Status', links));
    fill(actions, button('New job', { icon: 'plus', kind: 'primary', href: href('/jobs/new', { dataset }) }));
    picker.choose(dataset);
    liveView(list, {
      signal: shown,
      topics: ['JOB', 'DATASET'],
      load: () => request(JOBS, { datasetId: dataset, status: status && [status], ...pageVariables(query) }, shown),
      draw: ({ jobs }) => (jobs.nodes.length === 0 ? noJobs(query) : [jobTable(jobs.nodes), cursorPager(jobs, 'job')]),
    });
  });
  watchQuery(['job'], signal, ({ job }, shown) => job && openJobDrawer(job, shown));
}
