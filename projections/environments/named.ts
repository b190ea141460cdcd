import type { EnvironmentRef } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import type { EnvironmentState } from '../../src/domain/index.js';
import { DamagedViewError } from '../quarantine.js';
import { VIEWS } from '../view.js';
import { distinct, loadEachOnce } from './queries.js';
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
  const all = distinct(refs);
  const environments = new Map<string, EnvironmentState>();
  for (let start = 0; start < all.length; start += PAGE_SIZE) {
    for (const state of await loadPage(database, all.slice(start, start + PAGE_SIZE)))
      environments.set(keyOf(state), state);
  }
  return environments;
}

async function loadPage(database: Queryable, refs: readonly EnvironmentRef[]): Promise<EnvironmentState[]> {
  try {
    return refs.map(await loadEachOnce(database, refs));
  } catch (error) {
    if (!(error instanceof DamagedViewError)) throw error;
    const others = refs.filter(({ project }) => project !== error.project);
    return others.length > 0 ? loadPage(database, others) : [];
  }
}
