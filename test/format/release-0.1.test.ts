import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Database } from '../../src/database/database.js';
import { comparePolicies, readIncident, replay } from '../../src/replay/index.js';
import { verifyStorage } from '../../src/server/maintenance/verify.js';
import { restoreBackup } from '../../src/store/backup/restore-backup.js';
import { EventStore } from '../../src/store/event-store.js';
import { bodyOf, environmentPath } from '../support/api.js';
import { createTestStorage, type TestStorage } from '../support/database.js';
import { ManualClock } from '../support/manual-clock.js';
import { type Replica, startReplica } from '../support/replica.js';

/*
 * A backup and two exports that release 0.1.0 wrote. Each environment of the project is named for a case that the
 * rules of that release got wrong, or for what was still open in it. None of the three files may ever change.
 */
const fixture = (name: string) => fileURLToPath(new URL(`release-0.1.${name}.jsonl`, import.meta.url));
const TAKEN_AT = Date.parse('2027-03-01T12:03:47.000Z');

const environmentsOf = (decisions: readonly { environment: string }[]) =>
  [...new Set(decisions.map(({ environment }) => environment))].sort();

function expectFaithfulReplay(text: string) {
  const result = replay(readIncident(text));
  expect(result.differences).toEqual([]);
  expect(result.lanes.map((lane) => lane.replayed)).toEqual(result.lanes.map((lane) => lane.observed));
  return result;
}

const DECIDED_OTHERWISE_TODAY = [
  'destroy-stopped',
  'hotfix',
  'open-in-the-middle',
  'sequence-after-rollback',
  'task-replaced',
  'task-stopped',
  'waiter-after-rollback',
];

describe('its exports', () => {
  test("replay with no difference, and say where today's rules would decide otherwise", () => {
    const { takenAsRecorded, assumptions } = expectFaithfulReplay(readFileSync(fixture('export'), 'utf8'));
    expect(environmentsOf(takenAsRecorded)).toEqual(DECIDED_OTHERWISE_TODAY);
    expect(assumptions).toEqual([expect.stringMatching(/^Taken as recorded: \d+ decisions of release 0.1/)]);
  });

  test('keep the holders, waiters, floors and freezes of their header', () => {
    const { lanes, takenAsRecorded } = expectFaithfulReplay(readFileSync(fixture('partial-export'), 'utf8'));
    expect(lanes.filter((lane) => lane.carriedOver)).toHaveLength(4);
    // Today the rollback would supersede both waiters at its grant.
    const superseded = {
      environment: 'open-in-the-middle',
      replayed: expect.stringMatching(/^DeploymentSuperseded/),
    };
    expect(takenAsRecorded).toMatchObject([superseded, superseded]);
  });

  test.each(['export', 'partial-export'])('can be played under every policy: %s', (name) => {
    const { policies } = comparePolicies(readIncident(readFileSync(fixture(name), 'utf8')));
    for (const summary of Object.values(policies)) {
      expect(summary.overlaps).toBe(0);
      expect(summary.started).toBeGreaterThan(10);
    }
  });

  test('still show a difference where no rules could have given the events', () => {
    const text = readFileSync(fixture('export'), 'utf8');
    const forged = text.replace(/("DeploymentSucceeded".*?"deploymentId":")/, '$1forged_');
    expect(replay(readIncident(forged)).differences![0]!.recorded).toMatch(/forged_/);
  });
});

describe('its store', () => {
  const clock = new ManualClock(TAKEN_AT);
  let storage: TestStorage;
  let replica: Replica;

  beforeAll(async () => {
    storage = await createTestStorage();
    await restoreBackup(storage.settings, fixture('backup'), { move: true });
    replica = await startReplica(storage.settings, { clock });
  }, 90_000);

  afterAll(async () => {
    await replica.stop();
    await storage.drop();
  });

  const environment = (name: string) => replica.api.environment('shop', name);
  const publish = (name: string, body: object) => replica.api.publish('shop', { environment: name, ...body });
  const rollback = (name: string, body = {}, headers = {}) =>
    replica.api.send('POST', `${environmentPath('shop', name)}/rollback`, body, headers);
  /** Repeats a request that the release accepted, which gives its claim token again. */
  const resume = async (name: string, key: string, body: object) =>
    bodyOf(await publish(name, { key, leaseSeconds: 3600, ...body }));

  async function expectNoAlarm() {
    const { app, api } = replica;
    const text = bodyOf(await api.get('/v1/projects/shop/export'));
    const { violations } = await verifyStorage({ database: app.get(Database), store: app.get(EventStore) });
    expect(violations).toEqual([]);
    expect(environmentsOf(expectFaithfulReplay(text).takenAsRecorded)).toEqual(DECIDED_OTHERWISE_TODAY);
  }

  test('counts in the statistics', async () => {
    const { items } = bodyOf(await replica.api.get('/v1/deployments?kind=deploy&limit=1000'));
    const deploys = items.filter(({ startedAt, rollbackTo }: any) => startedAt && !rollbackTo);
    const those = (...statuses: string[]) =>
      deploys.filter(({ status }: any) => statuses.includes(status)).length;
    const { total } = bodyOf(await replica.api.get('/v1/stats'));
    expect(total).toMatchObject({ succeeded: those('succeeded'), failed: those('failed', 'abandoned') });
    expect(
      Math.min(total.succeeded, total.failed, total.rollbacks, total.waiting.turn.count),
    ).toBeGreaterThan(0);
  });

  test('verifies and replays with no alarm', expectNoAlarm);

  test.each([
    ['cancelled', { live: { version: 'v1' }, liveUncertainBecause: 'cancelled' }],
    ['failed', { live: { version: 'v2' }, rollbackTarget: { version: 'v2' } }],
    ['only-one-success', { rollbackTarget: { version: 'v1' } }],
    ['rollback-twice', { live: { version: 'v3' } }],
    ['expired-token', { live: null, liveUncertainBecause: 'late_result' }],
    ['on-hold', { freezes: [{ deploymentId: expect.any(String) }] }],
    ['london', { freezes: [{ name: 'london', until: '2027-03-01T17:00:00.000Z' }] }],
  ])('shows the truth about %s', async (name, expected) => {
    expect(await environment(name)).toMatchObject(expected);
  });

  test('keeps each floor that it stored, for every counter, and none that it did not', async () => {
    const { body } = await publish('renamed-workflow', { sequence: 3, counter: 'new.yml' });
    expect(body.outdated).toMatchObject({ cause: 'inherited', newerSequence: 1195 });
    expect((await publish('sequence-after-rollback', { sequence: 4 })).body.outdated.cause).toBe('rollback');
    await replica.api.deploy('shop', { environment: 'older-after-cancel', sequence: 11 });
    await replica.api.deploy('shop', { environment: 'override', sequence: 3 });
  });

  test('lets its holders and waiters finish, under the rules of today', async () => {
    const { api } = replica;
    clock.advance(1);
    const holder = await resume('open-waiters', 'holder', { version: 'v3', sequence: 3 });
    const task = await resume('open-waiters', 'task', {
      version: 'v4',
      sequence: 4,
      onConflict: 'latest',
      kind: 'task',
    });
    const five = await resume('open-waiters', 'five', { version: 'v5', sequence: 5, onConflict: 'queue' });
    const four = await resume('open-waiters', 'four', { version: 'v4', sequence: 4, onConflict: 'queue' });
    const six = bodyOf(
      await publish('open-waiters', { version: 'v6', sequence: 6, counter: 'ci', onConflict: 'latest' }),
    );
    for (const claim of [holder, task, five, six]) bodyOf(await api.complete(claim));
    expect(await api.deployment(four)).toMatchObject({ status: 'superseded', reason: 'outdated' });
    expect((await environment('open-waiters')).live.version).toBe('v6');

    const waiter = await resume('open-rollback', 'waiter', { version: 'v4', onConflict: 'queue' });
    await api.complete(await resume('open-rollback', 'bad', { version: 'v3', sequence: 3 }));
    await api.complete(
      bodyOf(await rollback('open-rollback', { leaseSeconds: 3600 }, { 'idempotency-key': 'rollback' })),
    );
    expect((await api.deployment(waiter)).status).toBe('superseded');
    expect((await environment('open-rollback')).live.version).toBe('v1');

    const { current } = await environment('open-orchestrator');
    await api.complete(bodyOf(await api.start({ deployment: current })));
    expect((await environment('open-orchestrator')).current).toMatchObject({
      version: 'v2',
      status: 'claimed',
    });
    expect(bodyOf(await rollback('failed')).deployment.version).toBe('v2');
  });

  test('verifies and replays with no alarm once new events follow the old', async () => {
    await expectNoAlarm();
    const since = clock.iso();
    const { lanes } = expectFaithfulReplay(
      bodyOf(await replica.api.get(`/v1/projects/shop/export?since=${since}`)),
    );
    expect(lanes.filter((lane) => lane.carriedOver)).toHaveLength(9);
  });
});
