import { readIncident, replay } from '../../src/replay/index.js';
import { describeExplanation } from '../../src/wording/index.js';
import { review, setPolicies } from '../policies/calls.js';
import { bodyOf } from '../support/api.js';
import { until } from '../support/until.js';
import { useHistoryServer } from './history-server.js';

const { server, clock, exported, replayed, explained } = useHistoryServer();
const made: Record<string, any> = {};
let whileWaiting: string;

const told = async (requestId: string, api = server.api) =>
  describeExplanation(bodyOf(await explained({ requestId }, api)).items[0]).join('\n');

beforeAll(async () => {
  const { api } = server;
  const untilRunning = (claim) => until(async () => (await api.deployment(claim)).status === 'running');
  await setPolicies(
    api,
    { name: 'users', locks: { db: 'shared' } },
    { name: 'migrations', project: 'schema', locks: { db: 'exclusive' }, holdOnFailure: true },
    { name: 'reviewed', project: 'api', approvals: { count: 1 } },
  );
  await api.deploy('web', { version: 'v1' });
  clock.advance(20);
  made.migration = await api.claim('schema', { version: 'm1' });
  clock.advance(10);
  made.refused = (await api.publish('web', { version: 'v2' })).body;
  made.waiter = await api.claim('web', { version: 'v2', onConflict: 'queue' });
  clock.advance(10);
  whileWaiting = clock.iso();
  bodyOf(await api.complete(made.migration, 'failed'));
  clock.advance(30);
  bodyOf(await api.forceRelease(made.migration));
  await untilRunning(made.waiter);
  const next = await api.claim('web', { version: 'v3', onConflict: 'queue' });
  clock.advance(5);
  bodyOf(await api.complete(made.waiter));
  await untilRunning(next);
  bodyOf(await api.complete(next));
  clock.advance(1);
}, 90_000);

test('an export with locks replays to the same decisions, and names no other project', async () => {
  for (const [project, query] of [['web'], ['web', { since: whileWaiting }], ['schema']] as const)
    expect((await replayed(project, {}, query)).differences).toEqual([]);
  expect(await exported('web')).not.toContain('schema');
});

test('a replay notices a claim that lacks its lock', async () => {
  const text = (await exported('web')).replace(/,"locks":\{"db":"shared"\},"lockTicket":\d+/, '');
  expect(replay(readIncident(text)).differences).not.toEqual([]);
});

test('under other settings, a replay says that it takes locks to be free', async () => {
  const { lanes, assumptions } = await replayed('web', { onConflict: 'queue' });
  expect(lanes.map(({ replayed }) => replayed.status)).toEqual(Array(4).fill('succeeded'));
  expect(assumptions.join(' ')).toContain('Locks are taken to be free');
});

test('explain names the lock, and who had it only to a token that may see them', async () => {
  const inTheWay = `In the way:   deployment ${made.migration.deployment.id} of schema (production)`;
  expect(await told(made.refused.requestId)).toContain('409 publish_in_progress. The lock db was in use.');
  expect(await told(made.refused.requestId)).toContain(inTheWay);
  expect(await told(made.waiter.deployment.requestId)).toContain('had to wait for the lock db.');
  expect(await told(made.waiter.deployment.requestId)).toContain(inTheWay);
  expect(await told(made.refused.requestId)).toMatch(
    /Block ended: +it failed and left a hold, which admin released at \S+ 40 s after/,
  );
  expect(await told(made.migration.deployment.requestId)).toMatch(
    /Hold: +it left a hold, which admin released/,
  );

  const scoped = await server.api.withToken('viewer', { projects: ['web'] });
  for (const requestId of [made.refused.requestId, made.waiter.deployment.requestId]) {
    const { body } = await explained({ requestId }, scoped);
    expect(body.items[0]).toMatchObject({ busyLock: 'db', blockedBy: null });
    expect(JSON.stringify(body)).not.toContain('schema');
  }
});

test('explain names a lock that was busy after the approval', async () => {
  const { api } = server;
  const request = await api.claim('api');
  const migration = await api.claim('schema', { onConflict: 'queue' });
  await until(async () => (await api.deployment(migration)).status === 'running');
  bodyOf(await review(await api.withToken('deployer', { person: 'bob' }), 'approve', request));
  await until(async () => (await api.audit('api', { type: 'LocksRequested' })).length > 0);
  const text = await told(request.deployment.requestId);
  expect(text).toContain('had to wait for approval, and then for the lock db.');
  expect(text).toContain(`In the way:   deployment ${migration.deployment.id} of schema`);
});
