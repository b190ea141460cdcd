import { bodyOf } from '../support/api.js';
import { MINUTE, SECOND, useStats } from './fixture.js';

const t = useStats();
const queue = (body: object = {}) => t.claim({ onConflict: 'queue', ...body });
const granted = async (claim: any) => expect(bodyOf(await t.cluster.api.heartbeat(claim)).granted).toBe(true);
const freeze = async (body: object = {}) =>
  bodyOf(
    await t.cluster.api.send('PUT', `/v1/freezes/${t.project}`, {
      reason: 'test',
      project: t.project,
      ...body,
    }),
  );
const lift = async () => bodyOf(await t.cluster.api.send('DELETE', `/v1/freezes/${t.project}`));

test('each waiter waits for its turn, which is a collision, unless it is a task', async () => {
  const holder = await t.claim();
  const second = await queue();
  t.pass(MINUTE);
  const third = await queue();
  await queue({ kind: 'task' });
  t.pass(MINUTE);
  await t.end(holder);
  t.pass(3 * MINUTE);
  await t.end(second);
  await t.end(third);
  expect(await t.waits()).toEqual({ turn: 6 * MINUTE });
  expect((await t.total()).collisions).toEqual({ rejected: 0, queued: 2 });
  expect((await t.samples('turn')).items).toMatchObject([
    { ms: 4 * MINUTE, deployment: { id: third.deployment.id } },
    { ms: 2 * MINUTE, deployment: { id: second.deployment.id } },
  ]);
});

test('a debounce in a free environment is no collision, however late its end is noticed', async () => {
  const latest = { onConflict: 'latest', debounceSeconds: 30 };
  await t.claim(latest);
  t.pass(10 * SECOND);
  const newer = await t.claim(latest);
  t.pass(21 * SECOND);
  await granted(newer);
  expect(await t.waits()).toEqual({ debounce: 31 * SECOND });
  expect((await t.total()).collisions.queued).toBe(0);
});

test('one wait is divided among a debounce, its turn, a freeze and a worker', async () => {
  const holder = await t.claim();
  const waiter = await t.claim({ onConflict: 'latest', debounceSeconds: 60, runBy: 'orchestrator' });
  t.pass(3 * MINUTE);
  await freeze();
  // The server that ends the wait has not seen the freeze being set.
  await t.total();
  await t.cluster.restart();
  t.pass(4 * MINUTE);
  await lift();
  t.pass(5 * MINUTE);
  await t.end(holder);
  t.pass(8 * MINUTE);
  bodyOf(await t.cluster.api.start(waiter));
  expect(await t.waits()).toEqual({
    debounce: MINUTE,
    turn: 7 * MINUTE,
    freeze: 4 * MINUTE,
    worker: 8 * MINUTE,
  });
});

test.each([
  ['begins and ends by itself', () => ({}), { turn: 7 * MINUTE, freeze: 3 * MINUTE }],
  ['covers another environment', () => ({ environment: 'staging' }), { turn: 10 * MINUTE }],
  ['allows rollbacks', () => ({ allowRollbacks: true }), { turn: 10 * MINUTE }],
])('a rollback waits behind a freeze that %s', async (_, more, expected) => {
  const { api, clock } = t.cluster;
  await t.run('v1');
  await freeze({ from: clock.iso(120), until: clock.iso(300), ...more() });
  const holder = await t.claim();
  bodyOf(await api.rollback(t.project, { toVersion: 'v1', leaseSeconds: 3600 }));
  t.pass(10 * MINUTE);
  await t.end(holder);
  expect(await t.waits()).toEqual(expected);
});

test('a weekly freeze counts within its window', async () => {
  t.goTo('2027-03-05T14:50:00Z');
  await freeze({ weekly: { from: 'fri 16:00', until: 'fri 16:15', timeZone: 'Europe/Berlin' } });
  const holder = await t.claim();
  await queue();
  t.pass(30 * MINUTE);
  await t.end(holder);
  expect(await t.waits()).toEqual({ turn: 15 * MINUTE, freeze: 15 * MINUTE });
});

test('a hold is a freeze, and a wait counts even if the deploy never runs', async () => {
  const { api } = t.cluster;
  await t.claim({ holdOnAbandon: true, leaseSeconds: 60 });
  const waiter = await queue();
  t.pass(MINUTE);
  await api.heartbeat(waiter);
  t.pass(9 * MINUTE);
  await api.cancel(waiter);
  expect(await t.waits()).toEqual({ turn: MINUTE, freeze: 9 * MINUTE });
});

test("a recovery's pause is a freeze", async () => {
  const { api } = t.cluster;
  const holder = await t.claim();
  await queue();
  t.pass(MINUTE);
  bodyOf(await api.send('POST', '/v1/recovery', { reason: 'a disk was copied' }));
  t.pass(2 * MINUTE);
  bodyOf(await api.send('POST', '/v1/recovery/end-pause', { reason: 'checked' }));
  await t.end(holder);
  expect(await t.waits()).toEqual({ turn: MINUTE, freeze: 2 * MINUTE });
});

test('a rebuild gives the same rows', async () => {
  expect(await t.violations()).toEqual([]);
});
