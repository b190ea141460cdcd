import { type Api, bodyOf, newProject } from '../support/api.js';
import { until } from '../support/until.js';

export const QUEUE = { onConflict: 'queue' };

/** Projects that no other test uses, and policies by which they share a lock that `migrate` has alone. */
export function newDatabase(migrations: object = {}) {
  const lock = newProject('db');
  const [shop, blog, migrate] = [`${lock}.shop`, `${lock}.blog`, `${lock}.migrate`];
  const policies = [
    { name: lock, project: `${lock}.*`, locks: { [lock]: 'shared' } },
    { name: migrate, project: migrate, locks: { [lock]: 'exclusive' }, ...migrations },
  ];
  return { lock, shop, blog, migrate, policies };
}

type Database = ReturnType<typeof newDatabase>;

export async function protect(api: Api, ...databases: Database[]) {
  bodyOf(await api.send('POST', '/v1/policies', { policies: databases.flatMap(({ policies }) => policies) }));
}

/** Gives each test a database of its own. A change of policies takes a second, so all are protected at once. */
export function useDatabases(api: () => Api, migrations?: object) {
  const databases = Array.from({ length: 12 }, () => newDatabase(migrations));
  beforeAll(() => protect(api(), ...databases));
  return () => databases.pop()!;
}

export async function lockNamed(api: Api, name: string) {
  return bodyOf(await api.get('/v1/locks')).items.find((lock: any) => lock.name === name);
}

export const untilRunning = (api: Api, claim: any) =>
  until(async () => (await api.deployment(claim)).status === 'running');

export const untilFree = (api: Api, name: string) =>
  until(async () => {
    const { holders, waiters } = await lockNamed(api, name);
    return holders.length + waiters.length === 0;
  });
