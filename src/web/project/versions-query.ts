import type { UseQueryResult } from '@tanstack/react-query';
import type { CallOptions, Environment, Shiplock } from '../../client/index.js';
import { useProjectQuery } from './project-query.js';
import { type AfterRule, type Promotion, readPromotions } from './promotions.js';
import { inPromotionOrder, stageOf, usualSource } from './stages.js';

const LISTED = 30;
const SHOWN = 8;
/** Searched for by name where there are too many environments to list, as with previews. */
const MAIN_PATTERNS = ['prod*', 'stag*'];

export interface Versions {
  readonly environments: readonly Environment[];
  readonly hasOthers: boolean;
  readonly promotions: readonly Promotion[];
}

/** Which version is in each of a project's main environments, and what waits to be promoted between them. */
export function useVersions(project: string): UseQueryResult<Versions> {
  return useProjectQuery(project, {
    key: ['versions'],
    read: (api, options) => readVersions(api, project, options),
  });
}

async function afterRules(
  api: Shiplock,
  project: string,
  environment: string,
  options: CallOptions,
): Promise<AfterRule[]> {
  const { policies, kinds } = await api.getEnvironmentPolicies(project, environment, options);
  return policies.flatMap(({ name, after }) =>
    after && after.environment !== environment && kinds.deploy.includes(name) ? after : [],
  );
}

async function readVersions(api: Shiplock, project: string, options: CallOptions): Promise<Versions> {
  const known = new Map<string, Environment>();
  const list = async (environment?: string): Promise<boolean> => {
    const query = { project, environment, destroyed: false, limit: environment ? SHOWN : LISTED };
    const { items, next } = await api.listEnvironments(query, options);
    for (const item of items) known.set(item.environment, item);
    return next !== null;
  };
  const isCut = await list();
  if (isCut) await Promise.all(MAIN_PATTERNS.map(list));
  if (known.size < 2) return { environments: [...known.values()], hasOthers: false, promotions: [] };

  const shown = [...known.keys()].sort((left, right) => stageOf(right) - stageOf(left)).slice(0, SHOWN);
  const mayHaveRules = (await api.listPolicies(options)).some(({ after }) => after);
  const rules = new Map<string, AfterRule[]>(
    await Promise.all(
      shown.map(
        async (name) =>
          [name, mayHaveRules ? await afterRules(api, project, name, options) : []] as [string, AfterRule[]],
      ),
    ),
  );
  // A list, unlike a read by name, leaves out what is unused or beyond the token's scope.
  const named = new Set([...rules.values()].flat().map(({ environment }) => environment));
  if (isCut) await Promise.all([...named].filter((name) => !known.has(name)).map(list));

  const sourcesOf = (name: string): string[] => {
    const own = rules.get(name) ?? [];
    if (own.length > 0) return own.map(({ environment }) => environment);
    const guess = usualSource(name, shown);
    // A guess must not reverse the order that a policy sets.
    return guess && !rules.get(guess)?.some(({ environment }) => environment === name) ? [guess] : [];
  };
  const found = (names: string[]): Environment[] => names.flatMap((name) => known.get(name) ?? []);
  const environments = found(inPromotionOrder([...new Set([...shown, ...named])], sourcesOf));
  const promotions = await Promise.all(
    environments.map((target) => {
      const route = {
        target,
        sources: found(sourcesOf(target.environment)),
        rules: rules.get(target.environment) ?? [],
      };
      return readPromotions(api, route, options);
    }),
  );
  return {
    environments,
    hasOthers: isCut || known.size > environments.length,
    promotions: promotions.flat(),
  };
}
