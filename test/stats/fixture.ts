import { bodyOf, newProject } from '../support/api.js';
import { useReplicas } from '../support/replica.js';

export const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];

/** A server, and a new project for each test. Leases are long, so that nothing is abandoned unless a test means it. */
export function useStats() {
  const cluster = useReplicas();
  const t = {
    cluster,
    project: '',
    pass: (ms: number) => cluster.clock.advance(ms / 1000),
    goTo: (time: string) => t.pass(Date.parse(time) - cluster.clock.now()),
    claim: ({ project = t.project, ...body }: Record<string, any> = {}) =>
      cluster.api.claim(project, { leaseSeconds: 3600, ...body }),
    end: async (claim: any, outcome = 'succeeded') => bodyOf(await cluster.api.complete(claim, outcome)),
    async run(version: string, ms = 0, outcome = 'succeeded', body: object = {}) {
      const claim = await t.claim({ version, ...body });
      t.pass(ms);
      await t.end(claim, outcome);
      return claim.deployment.id;
    },
    async rollBack(ms = 0, outcome = 'succeeded') {
      const claim = bodyOf(await cluster.api.rollback(t.project, { leaseSeconds: 3600 }));
      t.pass(ms);
      await t.end(claim, outcome);
      return claim.deployment.id;
    },
    get: (path: string, query: object = {}, api = cluster.api) =>
      api.get(`${path}?${new URLSearchParams({ project: t.project, ...query })}`),
    stats: async (query?: object, api?: any) => bodyOf(await t.get('/v1/stats', query, api)),
    total: async (query?: object) => (await t.stats(query)).total,
    samples: async (measure: string, query?: object, api?: any) =>
      bodyOf(await t.get('/v1/stats/samples', { measure, ...query }, api)),
    /** In all, for each reason that had any. */
    async waits() {
      const reasons = Object.entries<any>((await t.total()).waiting).filter(([, { count }]) => count > 0);
      return Object.fromEntries(reasons.map(([reason, { totalMs }]) => [reason, totalMs]));
    },
    async violations() {
      const lines = bodyOf(await cluster.api.send('POST', '/v1/verify'))
        .trim()
        .split('\n');
      return JSON.parse(lines.at(-1)).violations;
    },
  };
  beforeEach(() => void (t.project = newProject()));
  return t;
}
