import { putPolicy, review } from '../policies/calls.js';
import { bodyOf } from '../support/api.js';
import { until } from '../support/until.js';
import { MINUTE, useStats } from './fixture.js';

const t = useStats();
const setPolicy = async (body: object) =>
  bodyOf(await putPolicy(t.cluster.api, t.project, { project: `${t.project}*`, ...body }));

test('a wait for approval is no collision, even while another deploy runs', async () => {
  const { api } = t.cluster;
  const alice = await api.withToken('deployer', { person: 'alice@example.com' });
  const holder = await t.claim();
  await setPolicy({ approvals: { count: 1 } });
  const [approved, declined] = [await t.claim(), await t.claim()];
  t.pass(5 * MINUTE);
  bodyOf(await review(alice, 'decline', declined, { reason: 'not today' }));
  t.pass(2 * MINUTE);
  bodyOf(await review(alice, 'approve', approved));
  t.pass(3 * MINUTE);
  await t.end(holder);
  expect(await t.waits()).toEqual({ approval: 12 * MINUTE, turn: 3 * MINUTE });
  expect((await t.samples('queued')).items).toMatchObject([{ deployment: { id: approved.deployment.id } }]);
});

test('a busy lock is a collision, and its waiters wait for it whether or not they get it', async () => {
  const { api } = t.cluster;
  await setPolicy({ locks: { [t.project]: 'exclusive' } });
  const holder = await t.claim({ project: `${t.project}-other`, onConflict: 'queue' });
  expect((await api.publish(t.project)).status).toBe(409);
  const waiter = await t.claim({ onConflict: 'queue' });
  const impatient = await t.claim({ onConflict: 'queue', environment: 'staging' });
  t.pass(MINUTE);
  await api.cancel(impatient);
  t.pass(3 * MINUTE);
  await t.end(holder);
  await until(async () => (await api.deployment(waiter)).status === 'running');
  expect(await t.waits()).toEqual({ lock: 5 * MINUTE });
  expect((await t.total({ project: `${t.project}*` })).collisions).toEqual({ rejected: 1, queued: 2 });
  expect(await t.violations()).toEqual([]);
});
