import type { CallOptions, Deployment, Environment, Policy, Shiplock } from '../../client/index.js';

export type AfterRule = NonNullable<Policy['after']>;

/** A version that is certainly live in one environment, and has never succeeded in the next. */
export interface Promotion {
  readonly source: Deployment;
  readonly target: Environment;
  /** The environments in which a policy wants it to succeed first. */
  readonly missingIn: readonly string[];
  /** When it will have been in all of them long enough. */
  readonly soakedAt: number;
  /** The latest request for it in the target, which waits, runs or did not succeed. */
  readonly attempt: Deployment | undefined;
}

export interface Route {
  readonly target: Environment;
  readonly sources: readonly Environment[];
  /** Empty if no policy names the sources. */
  readonly rules: readonly AfterRule[];
}

export async function readPromotions(
  api: Shiplock,
  { target, sources, rules }: Route,
  options: CallOptions,
): Promise<Promotion[]> {
  const latest = async (
    environment: string,
    version: string,
    status?: ['succeeded'],
  ): Promise<Deployment | undefined> => {
    const query = {
      project: target.project,
      environment,
      version,
      status,
      kind: 'deploy',
      limit: 1,
    } as const;
    return (await api.listDeployments(query, options)).items[0];
  };
  const promotionOf = async ([version, source]: [string, Deployment]): Promise<Promotion | []> => {
    // The target has moved on from it, or has rolled it back.
    if (version === target.live?.version || (await latest(target.environment, version, ['succeeded'])))
      return [];
    const [attempt, ...successes] = await Promise.all([
      latest(target.environment, version),
      ...rules.map(async ({ environment }) =>
        environment === source.environment ? source : latest(environment, version, ['succeeded']),
      ),
    ]);
    const soaked = rules.map(({ soakSeconds = 0 }, index) => {
      const endedAt = successes[index]?.endedAt;
      return endedAt && soakSeconds > 0 ? Date.parse(endedAt) + 1000 * soakSeconds : 0;
    });
    const missingIn = rules.filter((_, index) => !successes[index]).map(({ environment }) => environment);
    return { source, target, missingIn, soakedAt: Math.max(0, ...soaked), attempt };
  };

  const byVersion = new Map<string, Deployment>();
  for (const { live, liveUncertain } of sources)
    if (live?.version && !liveUncertain) byVersion.set(live.version, live);
  return (await Promise.all([...byVersion].map(promotionOf))).flat();
}
