import type { Queryable } from '../../src/database/database.js';
import { emptyEnvironment, type EnvironmentState } from '../../src/domain/index.js';
import { environmentKey } from '../../src/collections/environment-key.js';
import { DamagedViewError } from '../quarantine.js';
import { VIEWS } from '../view.js';
import { type EnvironmentRef, loadEnvironments } from './queries.js';
import { keyOf } from './stored.js';

const PAGE_SIZE = 200;

/** The busy environments, or all, by name alone. */
export function environmentNames(database: Queryable, onlyBusy: boolean): Promise<EnvironmentRef[]> {
  return database.query(
    `select project, environment from ${VIEWS}.environments ${onlyBusy ? 'where busy' : ''}`,
  );
}

/** Each of the given environments by its `environmentKey`, empty if it has never been used. A project with damaged rows is left out. */
export async function readableEnvironments(
  database: Queryable,
  refs: readonly EnvironmentRef[],
): Promise<Map<string, EnvironmentState>> {
  const distinct = [...new Map(refs.map((ref) => [environmentKey(ref), ref])).values()];
  const environments = new Map<string, EnvironmentState>();
  for (let start = 0; start < distinct.length; start += PAGE_SIZE) {
    for (const state of await loadPage(database, distinct.slice(start, start + PAGE_SIZE)))
      environments.set(keyOf(state), state);
  }
  return environments;
}

async function loadPage(database: Queryable, refs: readonly EnvironmentRef[]): Promise<EnvironmentState[]> {
  try {
    const found = new Map((await loadEnvironments(database, refs)).map((state) => [keyOf(state), state]));
    return refs.map(
      (ref) => found.get(environmentKey(ref)) ?? emptyEnvironment(ref.project, ref.environment),
    );
  } catch (error) {
    if (!(error instanceof DamagedViewError)) throw error;
    const others = refs.filter(({ project }) => project !== error.project);
    return others.length > 0 ? loadPage(database, others) : [];
  }
}
