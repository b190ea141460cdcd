import { deploymentPath, newProject } from '../support/api.js';
import { violationsIn } from '../support/log.js';
import { useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';

const cluster = useReplicas();
const { clock } = cluster;
let api, project;

beforeEach(() => {
  api = cluster.api;
  project = newProject();
});

const wait = (body = {}) => api.claim(project, { onConflict: 'queue', leaseSeconds: 3600, ...body });
const statusOf = async (claim) => (await api.deployment(claim)).status;
const becomes = (claim, status) => until(async () => (await statusOf(claim)) === status);
const liveVersion = async () => (await api.environment(project)).live?.version;

describe('the queue', () => {
  const endings = {
    success: (holder) => api.complete(holder),
    failure: (holder) => api.complete(holder, 'failed'),
    cancellation: (holder) => api.cancel(holder).then(() => api.complete(holder, 'cancelled')),
    'force-release': (holder) => api.forceRelease(holder),
    silence: () => clock.advance(300),
    'silence across a restart': async () => {
      await cluster.restart();
      api = cluster.api;
      clock.advance(300);
    },
  };
  test.each(Object.keys(endings))('moves after %s', async (ending) => {
    const holder = await api.claim(project);
    const waiter = await api.publish(project, { onConflict: 'queue', leaseSeconds: 3600 });
    expect(waiter).toMatchObject({ status: 202, body: { granted: false, queuePosition: 1 } });
    await endings[ending](holder);
    await becomes(waiter.body, 'running');
    expect((await api.heartbeat(waiter.body)).body).toMatchObject({
      granted: true,
      deployment: { fence: 2 },
    });
  });

  test('moves after a claim that was never started is cancelled or times out', async () => {
    const first = await wait({ runBy: 'orchestrator' });
    const [second, third] = [await wait({ runBy: 'orchestrator', startTimeoutSeconds: 10 }), await wait()];
    expect((await api.cancel(first)).body.deployment.status).toBe('cancelled');
    expect(await statusOf(second)).toBe('claimed');
    clock.advance(10);
    await becomes(third, 'running');
  });

  test('tells a waiter of its turn through a wait that was already open', async () => {
    const [holder, waiter] = [await wait(), await wait()];
    const turn = api.get(`${deploymentPath(waiter.deployment)}?wait=20&after=${waiter.deployment.revision}`);
    await api.heartbeat(holder);
    await api.complete(holder);
    expect((await turn).body.deployment.status).toBe('running');
  });

  test('drops nothing, in order, up to its limit, and still lets a rollback in', async () => {
    const earlier = await api.deploy(project);
    const claims = [];
    for (let n = 0; n <= 100; n++) claims.push(await wait({ kind: 'task' }));
    expect(await api.publish(project, { onConflict: 'queue' })).toMatchObject({
      status: 429,
      body: { code: 'queue_full' },
    });
    claims.splice(1, 0, (await api.rollback(project, { to: earlier.deployment.id })).body);
    for (const [n, claim] of claims.entries())
      expect((await api.complete(claim)).body.deployment).toMatchObject({
        status: 'succeeded',
        fence: n + 2,
      });
  });

  test('lets a silent waiter go before anyone is promoted, and no waiter reports a result', async () => {
    const [holder, silent, alive] = [await wait(), await wait({ leaseSeconds: 10 }), await wait()];
    expect((await api.complete(alive)).body.code).toBe('not_claimed');
    clock.advance(10);
    await api.complete(holder);
    expect(await api.deployment(silent)).toMatchObject({ status: 'abandoned', fence: null });
    expect(await statusOf(alive)).toBe('running');
  });
});

describe('latest', () => {
  test('deploys the last of twenty rapid saves, and records what replaced each of the others', async () => {
    const saves = [];
    for (let n = 1; n <= 20; n++) {
      saves.push(await wait({ onConflict: 'latest', debounceSeconds: 5, version: `v${n}` }));
      clock.advance(0.1);
    }
    expect((await api.publish(project)).body).toMatchObject({
      code: 'publish_in_progress',
      deployment: { status: 'queued' },
    });
    clock.advance(3);
    await becomes(saves[19], 'running');
    const superseded = await api.audit(project, { type: 'DeploymentSuperseded' });
    expect(superseded.map((item) => [item.deploymentId, item.data.supersededBy])).toEqual(
      saves.slice(1).map((save, n) => [saves[n].deployment.id, save.deployment.id]),
    );
    expect((await api.heartbeat(saves[0])).body).toMatchObject({
      code: 'claim_lost',
      deployment: { status: 'superseded' },
    });
  });

  test('is not postponed for ever by a steady stream of saves', async () => {
    for (let second = 0; second < 12; second += 3) {
      await wait({ onConflict: 'latest', debounceSeconds: 10, version: `at ${second}` });
      clock.advance(3);
    }
    await wait({ onConflict: 'latest', debounceSeconds: 10 });
    expect((await api.environment(project)).current.version).toBe('at 9');
  });

  test('never supersedes a request that asked to queue', async () => {
    await wait();
    const [, queued, newest] = [
      await wait({ onConflict: 'latest' }),
      await wait(),
      await wait({ onConflict: 'latest' }),
    ];
    expect((await api.environment(project)).queue.map(({ id }) => id)).toEqual([
      queued.deployment.id,
      newest.deployment.id,
    ]);
  });
});

describe('cancelling', () => {
  test('claims only once the old deployment has stopped, which then never shows as succeeded', async () => {
    const old = await api.claim(project, { version: 'old' });
    const next = await wait({ onConflict: 'cancel' });
    expect((await api.heartbeat(old)).body).toMatchObject({
      granted: true,
      deployment: { cancelRequested: true },
    });
    expect((await api.heartbeat(next)).body.granted).toBe(false);
    await api.complete(old, 'cancelled');
    expect(await statusOf(next)).toBe('running');
    expect((await api.complete(old)).body).toMatchObject({
      code: 'claim_lost',
      deployment: { status: 'cancelled' },
    });
    expect(await liveVersion()).toBeUndefined();
  });

  test('is asked for when a run outlasts maxRunSeconds, and the claim stays until the holder confirms', async () => {
    const claim = await api.claim(project, { maxRunSeconds: 60 });
    clock.advance(60);
    await until(async () => (await api.deployment(claim)).cancelRequested);
    expect((await api.publish(project)).body.code).toBe('publish_in_progress');
  });

  test('by force names its claim and cannot hit the successor', async () => {
    const [stuck, next] = [await wait(), await wait()];
    for (let repeat = 0; repeat < 2; repeat++)
      expect((await api.forceRelease(stuck)).body.deployment).toMatchObject({
        status: 'abandoned',
        reason: 'forced',
      });
    await api.complete(next);
    const third = await wait();
    expect((await api.forceRelease(next)).body.code).toBe('claim_lost');
    expect(await statusOf(third)).toBe('running');
  });

  test('with holdOnAbandon leaves the environment frozen until a force-release', async () => {
    const [risky, waiter] = [await api.claim(project, { holdOnAbandon: true }), await wait()];
    clock.advance(300);
    expect(await api.publish(project)).toMatchObject({
      status: 423,
      body: { freeze: { deploymentId: risky.deployment.id } },
    });
    expect((await api.heartbeat(waiter)).body.granted).toBe(false);
    await api.forceRelease(risky);
    expect(await statusOf(waiter)).toBe('running');
  });
});

test('all of the above kept every guarantee', async () => {
  expect(await violationsIn(cluster.storeOf())).toEqual([]);
});
