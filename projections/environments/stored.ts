import { raw, type Sql } from 'sql-template-tag';
import { environmentKey } from '../../src/collections/environment-key.js';
import { activeIn, type DeploymentState, type EnvironmentState } from '../../src/domain/index.js';
import type { Columns } from '../columns.js';
import { DamagedViewError } from '../quarantine.js';

/*
 * A stored environment names its deployments, whose states are in their own table. A heartbeat in a full queue then
 * rewrites one deployment and not a hundred. Its `body` is a JSON list: this outline, and any states that it must keep
 * itself. Those of `deployment_ids` are added to the list when it is read.
 */

type Outline = Omit<EnvironmentState, 'holder' | 'live' | 'queue'> & {
  readonly holder: string | null;
  readonly live: string | null;
  readonly queue: readonly string[];
};

export const keyOf = ({ project, name }: EnvironmentState): string =>
  environmentKey({ project, environment: name });

/** The columns that hold a row's environment. One that is `past` keeps its holder and waiters, which have changed since. */
export function storedColumns<Row>(
  stateOf: (row: Row) => EnvironmentState,
  time: 'present' | 'past',
): Columns<Row> {
  const body = (row: Row): string => {
    const state = stateOf(row);
    return JSON.stringify([outlineOf(state), ...(time === 'past' ? activeIn(state) : [])]);
  };
  const ids = (row: Row): string => {
    const state = stateOf(row);
    const named = time === 'past' ? [] : activeIn(state);
    return (state.live ? [state.live, ...named] : named).map(({ id }) => id).join(' ');
  };
  return { deployment_ids: ['text', ids], body: ['text', body] };
}

function outlineOf(state: EnvironmentState): Outline {
  const { holder, live, queue } = state;
  return { ...state, holder: holder && holder.id, live: live && live.id, queue: queue.map(({ id }) => id) };
}

/** The SQL for the whole list of the row called `row`, and for its size. */
export function wholeSql(schema: string, row: string): { body: Sql; bytes: Sql } {
  const ofDeployments = (total: string): string =>
    `(select ${total} from ${schema}.deployments as deployment where id = any(string_to_array(${row}.deployment_ids, ' ')))`;
  return {
    body: raw(
      `concat(left(${row}.body, -1), ${ofDeployments(`string_agg(',' || deployment.body, '')`)}, ']')`,
    ),
    bytes: raw(
      `(octet_length(${row}.body) + ${ofDeployments('coalesce(sum(octet_length(deployment.body)), 0)')})`,
    ),
  };
}

/** A row's own `body`, as an environment with no deployments in it. */
export function readOutline({ body }: { body: string }): EnvironmentState {
  const [outline] = JSON.parse(body) as [Outline];
  return { ...outline, holder: null, live: null, queue: [] };
}

export function readWhole({ body }: { body: string }): EnvironmentState {
  const [outline, ...deployments] = JSON.parse(body) as [Outline, ...DeploymentState[]];
  const byId = new Map(deployments.map((deployment) => [deployment.id, deployment]));
  const find = (id: string): DeploymentState => {
    const deployment = byId.get(id);
    if (!deployment) throw new DamagedViewError(outline.project, `The views lack its deployment ${id}.`);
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
