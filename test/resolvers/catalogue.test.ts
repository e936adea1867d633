import { afterAll, expect, test } from 'vitest';
import { stepsOf } from '../support/api.ts';
import { startTestServer } from '../support/server.ts';

const server = await startTestServer();
afterAll(server.stop);
const api = stepsOf(server.admin);

const ORDERS = `place;amount;card;paid
Lyon, FR;1.234,505 €;4111111111111111;2020-01-01
Leeds, UK;(7,25);5500005555555559;2020-01-02
`;
const RECIPE = {
  rules: [
    { type: 'SPLIT', column: 'place', separator: ', ', to: ['city', 'country'] },
    { type: 'NUMBER_FORMAT', column: 'amount', decimals: 2, decimalSeparator: ',' },
    { type: 'CAST', column: 'amount', to: 'DECIMAL' },
    { type: 'MASK', column: 'card', keepLast: 4 },
  ],
  checks: [
    { type: 'FORMAT', column: 'country', format: 'COUNTRY' },
    { type: 'SCHEMA', expected: ['place', 'amount'], allowExtra: true },
    { type: 'AGGREGATE', column: 'amount', of: 'SUM', max: 2000 },
    { type: 'FRESHNESS', column: 'paid', maxAge: '2d' },
  ],
};

test('a job converts, splits and masks, and judges the whole table', async () => {
  const { id } = await api.run(ORDERS, RECIPE);
  const { report } = await api.job(id, 'report { results { name passed message } gate { passed } }');
  expect(report.gate.passed).toBe(false);
  expect(report.results).toEqual(
    expect.arrayContaining([
      { name: 'schema', passed: true, message: 'The table has the expected columns.' },
      { name: 'aggregate:amount', passed: true, message: 'The sum is 1227.26, and must be at most 2000.' },
      { name: 'freshness:paid', passed: false, message: expect.stringContaining('at most 2 days old') },
    ]),
  );
  expect(await (await api.download(id, 'format: JSON')).json()).toEqual([
    { place: 'Lyon, FR', amount: 1234.51, card: '************1111', paid: '2020-01-01', city: 'Lyon', country: 'FR' },
  ]);
  expect(await (await api.download(id, 'kind: REJECTED')).text()).toContain(
    '"Leeds, UK","(7,25)",,2020-01-02,2,format:country',
  );
});
