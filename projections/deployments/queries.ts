import sql from 'sql-template-tag';
import type { ApprovalsQuery, DeploymentsQuery, Page } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import type { DeploymentState, WantedDeployment } from '../../src/domain/index.js';
import { historyPage } from '../history-page.js';
import { type ReadScope } from '../scope.js';
import type { Shape } from '../select.js';
import { allOf, compare, oneOf } from '../sql.js';
import { view, VIEWS } from '../view.js';

const stateOf = ({ body }: { body: string }): DeploymentState => JSON.parse(body) as DeploymentState;

const deploymentStates: Shape<{ seq: number; body: string }, DeploymentState> = {
  table: view('deployments'),
  columns: 'seq',
  item: stateOf,
};

export async function loadDeployments(
  database: Queryable,
  ids: readonly string[],
  schema = VIEWS,
): Promise<DeploymentState[]> {
  const rows = await database.query<{ body: string }>(
    `select body from ${schema}.deployments where id = any($1::text[])`,
    [ids],
  );
  return rows.map(stateOf);
}

export async function loadDeployment(
  database: Queryable,
  project: string,
  id: string,
): Promise<DeploymentState | undefined> {
  const [deployment] = await loadDeployments(database, [id]);
  return deployment?.project === project ? deployment : undefined;
}

export async function findWanted(
  database: Queryable,
  project: string,
  wanted: WantedDeployment,
): Promise<DeploymentState | undefined> {
  if ('id' in wanted) return loadDeployment(database, project, wanted.id);
  const [row] = await database.query<{ body: string }>(
    `select body from ${VIEWS}.deployments
     where project = $1 and environment = $2 and version = $3 and kind = 'deploy' and status = 'succeeded'
     order by seq desc limit 1`,
    [project, wanted.environment, wanted.version],
  );
  return row && stateOf(row);
}

export function listDeployments(
  database: Queryable,
  query: DeploymentsQuery,
  scope: ReadScope,
): Promise<Page<DeploymentState>> {
  const where = allOf(
    oneOf('status', query.status),
    compare('run_by =', query.runBy),
    compare('kind =', query.kind),
    compare('version =', query.version),
  );
  return historyPage(database, deploymentStates, 'requested_at', where, query, scope);
}

export function listAwaitingApproval(
  database: Queryable,
  query: ApprovalsQuery,
  scope: ReadScope,
): Promise<Page<DeploymentState>> {
  // The status lets it use an index.
  const where = sql`status = 'queued' and awaits_approval`;
  return historyPage(database, deploymentStates, 'requested_at', where, query, scope);
}
