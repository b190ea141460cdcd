import { Connection } from '../connection.js';
import { sample } from '../load.js';
import { median, printResults, type Result } from '../report.js';
import type { Stage } from '../stage.js';
import { LARGE_STORE, stock, type Stocked } from '../stores.js';

const QUERIES = {
  'by week': '/v1/stats?timeZone=Europe/Berlin',
  'by project': '/v1/stats?by=project',
  'by environment': '/v1/stats?by=environment',
  'of the largest project': '/v1/stats?project=shop',
  'of a small project': '/v1/stats?project=team-1%2Fapp-1',
  'a page of failures': '/v1/stats/samples?measure=failed',
};

/** The whole store lies within the period, which is the worst case. */
export async function timeStats({ url, token }: Stocked): Promise<Result[]> {
  const connection = new Connection(url, token);
  const since = new Date(Date.now() - 90 * 86_400_000).toISOString();
  const results: Result[] = [];
  for (const [name, path] of Object.entries(QUERIES)) {
    const times = await sample(9, () => connection.get(`${path}&since=${since}`));
    results.push([`90 days of statistics, ${name}`, median(times), ' ms', { under: 300 }]);
  }
  connection.close();
  return results;
}

export async function stats(stage: Stage): Promise<void> {
  printResults('Statistics of the large store', await timeStats(await stock(stage, LARGE_STORE)));
}
