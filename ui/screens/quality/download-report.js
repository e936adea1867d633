import { graphql } from '../../api/graphql.js';
import { request } from '../../api/request.js';
import { button } from '../../components/button.js';
import { saveText } from '../../lib/save.js';

const REPORT_FILE = graphql(`
  query ReportFile($id: ID!) {
    report(id: $id) {
      json
      dataset {
        name
      }
    }
  }
`);

/** @param {string} id */
async function saveReport(id) {
  const { report } = await request(REPORT_FILE, { id });
  if (!report) throw new Error('The report was deleted with its dataset.');
  saveText(`${report.dataset.name}-report.json`, `${JSON.stringify(report.json, null, 2)}\n`);
}

/** @param {string} id The report. */
export const downloadReportButton = (id) =>
  button('Download report', { icon: 'download', key: 'download-report', onClick: () => saveReport(id) });
