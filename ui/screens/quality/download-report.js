import { graphql } from '../../api/graphql.js';
import { request } from '../../api/request.js';
import { button } from '../../components/button.js';
import { select } from '../../components/form.js';
import { h } from '../../lib/dom.js';
import { saveLink } from '../../lib/save.js';

const DOWNLOAD = graphql(`
  query ReportDownload($id: ID!, $format: ReportFormat!) {
    report(id: $id) {
      download(format: $format) {
        url
      }
    }
  }
`);

/** @typedef {import('gql.tada').VariablesOf<typeof DOWNLOAD>} Wanted */

/** @type {Record<Wanted['format'], string>} */
const FORMATS = { HTML: 'HTML', JSON: 'JSON', JUNIT: 'JUnit XML' };

/** @param {Wanted} wanted */
async function saveReport(wanted) {
  const { report } = await request(DOWNLOAD, wanted);
  if (!report) throw new Error('The report was deleted with its dataset.');
  saveLink(report.download.url);
}

/** @param {string} id The report. */
export function reportDownload(id) {
  const options = Object.entries(FORMATS).map(([value, label]) => ({ value, label }));
  const format = select({ 'aria-label': 'Format of the report', 'data-key': 'report-format' }, options);
  const onClick = () => saveReport({ id, format: /** @type {Wanted['format']} */ (format.value) });
  return h(
    'div',
    { class: 'cluster' },
    button('Download report', { icon: 'download', key: 'download-report', onClick }),
    h('label', { class: 'choice' }, h('span', { class: 'muted' }, 'as'), format),
  );
}
