import { readdirSync, readFileSync } from 'node:fs';
import { Problem, type Route, routes } from '../../src/contract/index.js';
import {
  comparePolicies,
  InputError,
  readIncident,
  replay,
  stateAt,
  stepsOf,
} from '../../src/replay/index.js';
import { Random } from '../simulation/random.js';
import { ADMIN_TOKEN, bodyOf } from '../support/api.js';
import { useReplicas } from '../support/replica.js';
import { damage } from './damage.js';
import { Values } from './values.js';

const SEED = process.env.FUZZ_SEED ?? '1';
const SCALE = Number(process.env.FUZZ_SCALE ?? 1);
const TIMEOUT_MS = 240_000 * SCALE;
const PROJECTS = ['shop', 'acme/blog'];

const fixture = useReplicas();

/** The text of an answer. A feed or a wait, which would not end by itself, is left after a moment. */
/** A check of the whole log is slow, and a change of policies waits a second for other replicas. */
const EVERY_NTH_ROUND: Record<string, number> = {
  verify: 40,
  digest: 10,
  setPolicy: 5,
  removePolicy: 5,
  applyPolicies: 5,
};

async function call(route: Route, { params, query = {}, body, key }: any) {
  const encode = (value: unknown) =>
    encodeURIComponent(String(typeof value === 'object' ? JSON.stringify(value) : value).toWellFormed());
  const search = Object.entries(query).flatMap(([name, value]) =>
    [value].flat().map((each) => `${name}=${encode(each)}`),
  );
  const path = route.path.replace(/:(\w+)/g, (_, name) => encode(params[name]));
  const mayLinger = route.streams === 'text/event-stream' || 'wait' in query;
  let status = 0;
  try {
    const response = await fetch(`${fixture.api.url}${path}?${search.join('&')}`, {
      method: route.method,
      headers: { authorization: `Bearer ${ADMIN_TOKEN}`, ...(key && { 'idempotency-key': key }) },
      body: JSON.stringify(body),
      signal: mayLinger ? AbortSignal.timeout(50) : undefined,
    });
    status = response.status;
    // A URL drops a segment that is empty or only dots, and so can come to name another route.
    return { status, text: await response.text(), isSameRoute: !/\/\.{0,2}(\/|$)/.test(path) };
  } catch (error) {
    if (mayLinger && (error as Error).name === 'TimeoutError') return { status };
    throw error;
  }
}

test(
  `every route answers what its schemas generate by its contract, and the views keep up (seed ${SEED})`,
  async () => {
    const random = new Random(SEED);
    const claims: any[] = [];
    const succeeded = new Set<string>();
    let claim: any;
    const values = new Values(random, (field) => {
      const { id, project = random.pick(PROJECTS), requestId } = claim?.deployment ?? {};
      const names = {
        environment: random.pick(['production', 'staging']),
        name: random.pick(['a', 'b']),
        slug: random.pick(['x', 'y']),
      };
      const ids = { id, deploymentId: id, to: id, requestId, claimToken: claim?.claimToken };
      return { project, ...names, ...ids, timeZone: 'Pacific/Apia', now: fixture.clock.now() }[field];
    });

    const table = Object.entries<Route>(routes);
    for (let round = 0; round < 20 * SCALE; round++) {
      // Requests that make deployments come more often.
      const planned = [
        ...table,
        ...table.filter(([, route]) => route.keyed).flatMap((entry) => [entry, entry]),
      ];
      for (const [name, route] of planned.filter(([name]) => round % (EVERY_NTH_ROUND[name] ?? 1) === 0)) {
        claim = random.chance(0.9) ? random.pick(claims.slice(-4)) : undefined;
        const key = route.keyed && random.chance(0.3) ? `key-${random.whole(0, 200)}` : undefined;
        const request = {
          params: values.of(route.params),
          query: values.of(route.query),
          body: values.of(route.body),
          key,
        };
        const { status, text, isSameRoute } = await call(route, request);
        const context = { name, request, status, text };
        expect(status >= 500 ? context : undefined).toBeUndefined();
        if (status && status < 300) succeeded.add(name);
        if (text === undefined || !isSameRoute) continue;
        for (const line of text.trim().split('\n')) {
          const { error } = (status < 300 ? route.answer : Problem).safeParse(JSON.parse(line));
          expect(error && { ...context, error }).toBeUndefined();
        }
        if (route.keyed && status < 300) claims.push(JSON.parse(text));
      }
      fixture.clock.advance(random.between(0, 30));
    }

    // A fuzzer that only ever met the validator would prove little.
    expect(succeeded.size).toBeGreaterThan(0.8 * table.length);
    const verification = bodyOf(await fixture.api.send('POST', '/v1/verify'))
      .trim()
      .split('\n')
      .at(-1);
    expect(JSON.parse(verification).violations).toEqual([]);
  },
  TIMEOUT_MS,
);

test(
  `the replay reader plays a damaged file or says what is wrong with it (seed ${SEED})`,
  async () => {
    const { api, clock } = fixture;
    const override = 'passes any freeze left by the other test';
    await api.send('POST', '/v1/recovery/end-pause', { reason: 'the other test may have left one' });
    await api.send('POST', '/v1/policies', { policies: [], prune: true });
    await api.deploy('story', { override, sequence: 1 });
    const first = await api.claim('story', { override, version: 'v2', leaseSeconds: 10 });
    await api.claim('story', { override, onConflict: 'queue', runBy: 'orchestrator' });
    clock.advance(1);
    const since = clock.iso();
    await api.heartbeat(first, 'building');
    await api.publish('story');
    await api.claim('story', { override, onConflict: 'latest', debounceSeconds: 5 });
    clock.advance(20);
    await api.start(await api.claim('story', { override, onConflict: 'cancel', runBy: 'orchestrator' }));
    await api.complete(first);
    await api.send('PUT', '/v1/freezes/weekend', {
      reason: 'rest',
      weekly: { from: 'fri 16:00', until: 'mon 08:00', timeZone: 'UTC' },
    });
    clock.advance(1);

    const exported = async (query: string) => bodyOf(await api.get(`/v1/projects/story/export${query}`));
    const exports = [await exported(''), await exported(`?since=${since}`)];
    const examples = readdirSync('examples').filter((name) => name.endsWith('.csv'));
    const rows = [1, 2, 3].map((n) =>
      JSON.stringify({ at: clock.iso(n), project: 'shop', endedAt: clock.iso(9), outcome: 'ok' }),
    );
    const files = [
      ...exports,
      ...exports,
      readFileSync('test/format/release-0.1.partial-export.jsonl', 'utf8'),
      rows.join('\n'),
      ...examples.map((name) => readFileSync(`examples/${name}`, 'utf8')),
    ];

    const random = new Random(SEED);
    const outcomes = new Set<string>();
    for (let round = 0; round < 500 * SCALE; round++) {
      const file = damage(random.pick(files), random);
      try {
        const incident = readIncident(file);
        const played = replay(incident);
        for (const lane of played.lanes) [lane.observed, lane.replayed].forEach(stepsOf);
        stateAt(played, 'replayed', played.until);
        comparePolicies(incident);
        outcomes.add('played');
      } catch (error) {
        if (!(error instanceof InputError)) throw new Error(`It failed on:\n${file}`, { cause: error });
        outcomes.add('refused');
      }
    }
    expect(outcomes).toEqual(new Set(['played', 'refused']));
  },
  TIMEOUT_MS,
);
