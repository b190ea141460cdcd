import { Trial } from '../../src/replay/trial/trial.js';
import { bodyOf, newProject } from '../support/api.js';
import { useReplicas } from '../support/replica.js';
import { setPolicies } from '../policies/calls.js';

const server = useReplicas({ variables: { SHIPLOCK_PUBLISH_RATE: '0' } });
const { clock } = server;
let project: string;

beforeEach(() => {
  project = newProject();
  clock.advance(3600);
});

const ask = (policies: object[], more = {}, api = server.api) =>
  api.send('POST', '/v1/policy-trials', {
    policies: policies.map((policy, index) => ({ name: `p${index}`, project: `${project}*`, ...policy })),
    ...more,
  });
const trial = async (...args: Parameters<typeof ask>) => bodyOf(await ask(...args));
const casesOf = ({ cases }) =>
  cases.map(({ effect, rule, deployment, delayMs }) =>
    [effect, rule, deployment.version, delayMs].filter(Boolean).join(' '),
  );

async function deploy(version: string, more = {}, outcome = 'succeeded') {
  const claim = await server.api.claim(project, { version, ...more });
  clock.advance(10);
  bodyOf(await server.api.complete(claim, outcome));
  clock.advance(10);
  return claim;
}

test('it refuses what the server would refuse, by the history of each moment', async () => {
  const staging = { environment: 'staging' };
  await deploy('v1', staging);
  clock.advance(600);
  await deploy('v1');
  await deploy('v2');
  await deploy('v2', staging);
  await deploy('v2');
  await deploy('v3', { ...staging, metadata: { image: 'a' } });
  clock.advance(600);
  await deploy('v3', { metadata: { image: 'b' } });
  await deploy('v3', { metadata: { image: 'a' } });
  await deploy('v4', { environment: 'prod' });
  await deploy('v5', { override: 'the site is down' });
  const policies = [
    { environment: 'production', after: { environment: 'staging', soakSeconds: 300 } },
    { onlyEnvironments: ['staging', 'production'] },
    { environment: 'canary', requireSequence: true },
  ];

  const result = await trial(policies);
  expect(result).toMatchObject({
    requests: 10,
    covered: 10,
    affected: 5,
    isPartial: false,
    unmatched: ['p2'],
    totals: { refused: 4, approval: 0, delayed: 0, hold: 0, overridden: 1 },
  });
  expect(result.causes[0]).toEqual({ effect: 'refused', policy: 'p0', rule: 'after', requests: 3 });
  expect(result.cases.map(({ detail }) => detail)).toEqual([
    expect.stringContaining('There is no environment "prod"'),
    expect.stringContaining('v3 succeeded in staging with other metadata'),
    expect.stringContaining('v2 succeeded in staging less than'),
    expect.stringContaining('v2 has not succeeded in staging'),
    expect.stringContaining('the site is down'),
  ]);
  expect(bodyOf(await server.api.get('/v1/policies')).items).toEqual([]);
});

test('a success from before the period counts, and is not tried itself', async () => {
  await deploy('v1', { environment: 'staging' });
  const since = clock.iso();
  await deploy('v1');
  await deploy('v2');
  const result = await trial([{ after: { environment: 'staging' } }], { since });
  expect([result.requests, result.since, casesOf(result)]).toEqual([2, since, ['refused after v2']]);
});

test('it counts approvals and holds without guessing their length, and exempts a plain rollback', async () => {
  await deploy('v1');
  await deploy('v2');
  await deploy('v3', {}, 'failed');
  bodyOf(await server.api.complete(bodyOf(await server.api.rollback(project, { toVersion: 'v1' }))));
  clock.advance(10);
  // That rollback has left v2 behind.
  bodyOf(await server.api.complete(bodyOf(await server.api.rollback(project, { toVersion: 'v2' }))));

  const result = await trial([{ approvals: { count: 2, from: ['team:release'] }, holdOnFailure: true }]);
  expect(casesOf(result)).toEqual([
    'approval approvals v2',
    'approval approvals v3',
    'approval approvals v2',
    'approval approvals v1',
    'hold holdOnFailure v3',
  ]);
  expect(result.assumptions.join(' ')).toMatch(/No one can know how long an approval.*how long a hold/);
});

test('callers that had no team yet do not hide the other rules', async () => {
  await deploy('v1', { sequence: 1 });
  await deploy('v2');
  const { totals, causes } = await trial([{ deployers: ['team:ci'], requireSequence: true, approvals: {} }]);
  expect(totals).toMatchObject({ refused: 2, approval: 1 });
  expect(causes.map(({ rule, requests }) => `${rule} ${requests}`)).toEqual([
    'deployers 2',
    'approvals 1',
    'requireSequence 1',
  ]);
});

test("a worker is judged by its token's teams", async () => {
  const workers = [
    await server.api.withToken('deployer', { teams: ['ops'] }),
    await server.api.withToken('deployer'),
  ];
  for (const [index, worker] of workers.entries()) {
    const claim = await server.api.claim(project, { version: `v${index}`, runBy: 'orchestrator' });
    bodyOf(await worker.complete(bodyOf(await worker.start(claim))));
  }
  expect(casesOf(await trial([{ workers: ['team:ops'] }]))).toEqual(['refused workers v1']);
});

describe('locks', () => {
  const locks = () => [{ locks: { db: 'shared' } }, { project: `${project}-db`, locks: { db: 'exclusive' } }];

  /** Each is `[suffix, version, start, end, onConflict]`, in seconds. */
  async function overlap(...runs: [string, string, number, number, string?][]) {
    const claims = new Map();
    for (let second = 0; second <= 200; second += 10, clock.advance(10)) {
      for (const [, version, , end] of runs)
        if (end === second) bodyOf(await server.api.complete(claims.get(version)));
      for (const [suffix, version, start, , onConflict = 'queue'] of runs)
        if (start === second)
          claims.set(version, await server.api.claim(project + suffix, { version, onConflict }));
    }
  }

  test('a delay is passed on to those behind, and a request that does not wait is refused', async () => {
    await overlap(
      ['-web', 'web1', 0, 60],
      ['-api', 'api1', 10, 20],
      ['-db', 'migration', 20, 50],
      ['-api', 'api2', 30, 40],
      ['-api', 'api3', 40, 60],
      ['-cron', 'impatient', 50, 190, 'reject'],
      ['-db', 'later', 150, 160],
    );
    const result = await trial(locks());
    expect(casesOf(result)).toEqual([
      'refused locks impatient',
      'delayed locks api3 60000',
      'delayed locks api2 60000',
      'delayed locks migration 40000',
    ]);
    expect(result).toMatchObject({ totalDelayMs: 160_000, longestDelayMs: 60_000 });
    expect(result.cases.at(-1).detail).toContain(`of ${project}-web (production) had the lock db`);
  });

  test('a stored policy shares a lock with a tried one, unless it would be pruned', async () => {
    await overlap(['-web', 'web', 0, 60], ['-db', 'migration', 20, 50]);
    const [shared, exclusive] = locks();
    await setPolicies(server.api, { name: 'stored', project: `${project}*`, ...shared });
    expect(casesOf(await trial([exclusive]))).toEqual(['delayed locks migration 40000']);
    expect(casesOf(await trial([exclusive], { prune: true }))).toEqual([]);
  });

  test("what is outside the token's scope is neither shown nor counted", async () => {
    await overlap(['-web', 'web', 0, 60], ['-db', 'migration', 20, 50]);
    const scoped = await server.api.withToken('viewer', {
      projects: [`${project}-db`],
      environments: ['production'],
    });
    const result = await trial(locks(), {}, scoped);
    expect([result.requests, result.cases]).toEqual([1, []]);
    expect(result.assumptions.join(' ')).toContain('may have had the same locks');
    const hidden = await ask([{ after: { environment: 'staging' } }], {}, scoped);
    expect([hidden.status, hidden.body.detail]).toEqual([403, expect.stringContaining('"staging"')]);
  });
});

test('a period that makes no sense is refused', async () => {
  expect((await ask([], { since: clock.iso(60) })).body.detail).toContain('must not be in the future');
  expect((await ask([], { since: clock.iso(-10), until: clock.iso(-20) })).status).toBe(400);
});

test('a trial that is cut short says how far it came, and keeps only so many cases', async () => {
  const model = { ...(await server.api.deployment(await deploy('v1'))), internal: {} };
  const since = Date.parse(model.requestedAt);
  const deployments = Array.from({ length: 500 }, (_, index) => {
    const at = new Date(since + 1000 * index).toISOString();
    return { ...model, id: `dep_${index}`, requestedAt: at, claimedAt: at, startedAt: at, endedAt: at };
  });
  const policies = [{ name: 'p', project: '*', environment: '*', requireSequence: true }];
  const flags = { isPartial: false, hasEarlier: false, isNarrowed: false };
  const period = { since, until: since + 1e6, firstTried: 0 };
  const cutShort = new Trial({ policies, others: [], deployments, teamsOf: () => [], ...period, ...flags });
  const steps = cutShort.steps();
  for (let step = 0; step < 2000; step++) steps.next();

  const { isPartial, requests, until, totals, cases } = cutShort.result();
  expect([isPartial, totals.refused, cases.length]).toEqual([true, requests, 100]);
  expect(requests).toBeLessThan(500);
  expect(until).toBe(cases[0].deployment.requestedAt);
});
