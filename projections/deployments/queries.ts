import type { DeploymentsQuery, Page } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import type { DeploymentState } from '../../src/domain/index.js';
import { Conditions, type Scope } from '../conditions.js';
import { historyPage } from '../history-page.js';
import { VIEWS } from '../view.js';

export async function loadDeployments(
  database: Queryable,
  ids: readonly string[],
  schema = VIEWS,
): Promise<DeploymentState[]> {
  const rows = await database.query<{ body: string }>(
    `select body from ${schema}.deployments where id = any($1::text[])`,
    [ids],
  );
  return rows.map((row) => JSON.parse(row.body) as DeploymentState);
}

export async function loadDeployment(
  database: Queryable,
  project: string,
  id: string,
): Promise<DeploymentState | undefined> {
  const [deployment] = await loadDeployments(database, [id]);
  return deployment?.project === project ? deployment : undefined;
}

export function listDeployments(
  database: Queryable,
  query: DeploymentsQuery,
  scope: Scope,
): Promise<Page<DeploymentState>> {
  const where = new Conditions().oneOf('status', query.status).compare('run_by =', query.runBy);
  return historyPage(
    database,
    { name: `${VIEWS}.deployments`, timeColumn: 'requested_at' },
    where,
    query,
    scope,
  );
}
