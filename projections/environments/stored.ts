import type { DeploymentState, EnvironmentState } from '../../src/domain/index.js';

/*
 * An environment's row names its deployments, whose states are in their own table. A heartbeat in a full queue then
 * rewrites one deployment and not a hundred.
 */

type Outline = Omit<EnvironmentState, 'holder' | 'live' | 'queue'> & {
  readonly holder: string | null;
  readonly live: string | null;
  readonly queue: readonly string[];
};

export function outlineOf(environment: EnvironmentState): Outline {
  const { holder, live, queue } = environment;
  return {
    ...environment,
    holder: holder && holder.id,
    live: live && live.id,
    queue: queue.map(({ id }) => id),
  };
}

export function deploymentsOf({ holder, live, queue }: EnvironmentState): DeploymentState[] {
  return [holder, live, ...queue].filter((deployment) => deployment !== null);
}

/** The outline and then its deployments, as a JSON list. */
export function wholeJson(environment: EnvironmentState): string {
  return JSON.stringify([outlineOf(environment), ...deploymentsOf(environment)]);
}

/** The SQL that gives `wholeJson` for the environments' row called `row`, and the SQL for its size. */
export function wholeSql(schema: string, row: string): { body: string; bytes: string } {
  // The limit keeps this a lookup per id, whatever the planner believes of the table's size.
  const ofDeployments = (total: string): string =>
    `(select ${total} from unnest(string_to_array(${row}.deployment_ids, ' ')) as wanted (id),
       lateral (select body from ${schema}.deployments where id = wanted.id limit 1) as deployment)`;
  return {
    body: `concat('[', ${row}.body, ${ofDeployments(`string_agg(',' || deployment.body, '')`)}, ']')`,
    bytes: `(octet_length(${row}.body) + ${ofDeployments('coalesce(sum(octet_length(deployment.body)), 0)')})`,
  };
}

export function readWhole({ body }: { body: string }): EnvironmentState {
  const [outline, ...deployments] = JSON.parse(body) as [Outline, ...DeploymentState[]];
  const byId = new Map(deployments.map((deployment) => [deployment.id, deployment]));
  const find = (id: string): DeploymentState => {
    const deployment = byId.get(id);
    if (!deployment) throw new Error(`The views lack the deployment ${id}. Run "shiplock rebuild".`);
    return deployment;
  };
  const { holder, live, queue } = outline;
  return {
    ...outline,
    holder: holder === null ? null : find(holder),
    live: live === null ? null : find(live),
    queue: queue.map(find),
  };
}
