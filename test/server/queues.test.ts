import { jest } from '@jest/globals';
import { ViewRunner } from '../../projections/runner.js';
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
const freeze = (name, body = {}) =>
  api.send('PUT', `/v1/freezes/${project}-${name}`, { reason: name, project, ...body });
const unfreeze = (name) => api.send('DELETE', `/v1/freezes/${project}-${name}`);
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
    for (let n = 0; n <= 100; n++) claims.push(await wait());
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

describe('ordering', () => {
  const outdated = async (body) =>
    (await api.publish(project, { onConflict: 'latest', ...body })).body.code === 'outdated';

  test('a slow older pipeline is refused by the live one, the running one and a waiter, and evicts no one', async () => {
    await api.deploy(project, { sequence: 10 });
    expect(await outdated({ sequence: 9 })).toBe(true);
    await wait({ sequence: 12 });
    expect(await outdated({ sequence: 11 })).toBe(true);
    const waiter = await wait({ sequence: 14, onConflict: 'latest' });
    expect(await outdated({ sequence: 13 })).toBe(true);
    expect(await statusOf(waiter)).toBe('queued');
  });

  test('is checked again at the grant', async () => {
    const [holder, newer, older, last] = [
      await wait(),
      await wait({ sequence: 5 }),
      await wait({ sequence: 4 }),
      await wait({ sequence: 6 }),
    ];
    await api.complete(holder);
    await api.complete(newer);
    expect(await api.deployment(older)).toMatchObject({
      status: 'superseded',
      reason: 'outdated',
      supersededBy: newer.deployment.id,
    });
    expect(await statusOf(last)).toBe('running');
  });

  test('a rollback goes first, and neither a waiter nor a re-run undoes it', async () => {
    const good = await api.deploy(project, { version: 'good', sequence: 1, metadata: { image: 'shop:1' } });
    await api.deploy(project, { version: 'bad', sequence: 2 });
    const [holder, waiter] = [await wait({ kind: 'task' }), await wait({ sequence: 3 })];
    const rollback = await api.rollback(project);
    expect(rollback).toMatchObject({
      status: 202,
      body: {
        queuePosition: 1,
        deployment: { version: 'good', rollbackTo: good.deployment.id, metadata: { image: 'shop:1' } },
      },
    });
    await api.complete(holder);
    await api.complete(rollback.body);
    expect(await liveVersion()).toBe('good');
    expect(await statusOf(waiter)).toBe('superseded');
    expect([
      await outdated({ sequence: 2 }),
      await outdated({ sequence: 3 }),
      await outdated({ sequence: 4 }),
    ]).toEqual([true, true, false]);
  });

  test('a rollback needs an earlier success of its own environment, however old', async () => {
    for (const body of [{}, { slug: project }])
      expect((await api.rollback(project, body)).body).toMatchObject({ status: 400, field: 'to' });
    expect(await api.audit(project)).toEqual([]);
    const [staging, oldest] = [
      await api.deploy(project, { environment: 'staging' }),
      await api.deploy(project, { version: 'oldest' }),
    ];
    const failed = await api.claim(project);
    await api.complete(failed, 'failed');
    for (let more = 0; more < 6; more++) await api.deploy(project);
    for (const to of [staging.deployment.id, failed.deployment.id, 'dep_none'])
      expect((await api.rollback(project, { to })).status).toBe(400);
    expect(
      (await api.rollback(project, { to: oldest.deployment.id, slug: project })).body.deployment.version,
    ).toBe('oldest');
  });

  test('a rollback finds its target when a success changes it while the old one is being fetched', async () => {
    await api.deploy(project, { version: 'v1' });
    await api.deploy(project, { version: 'v2' });
    for (let more = 0; more < 4; more++) await api.deploy(project, { environment: 'staging' });
    const holder = await api.claim(project, { version: 'v3' });
    const views = cluster.replicas[0]!.app.get(ViewRunner);
    const catchUp = jest.spyOn(views, 'catchUp').mockImplementation(async () => {
      catchUp.mockRestore();
      await api.complete(holder);
      await views.catchUp();
    });
    expect(await api.rollback(project)).toMatchObject({
      status: 201,
      body: { deployment: { version: 'v2' } },
    });
  });

  test('an override resets the floor but never passes the holder', async () => {
    await api.deploy(project, { sequence: 900 });
    const holder = await api.claim(project);
    expect((await api.publish(project, { sequence: 1, override: 'new CI' })).body.code).toBe(
      'publish_in_progress',
    );
    await api.complete(holder);
    await api.deploy(project, { sequence: 1, override: 'new CI' });
    expect(await outdated({ sequence: 2 })).toBe(false);
  });

  test('a task leaves live alone, and a destroy clears it', async () => {
    await api.deploy(project, { version: 'v1' });
    await api.deploy(project, { version: 'migration', kind: 'task' });
    expect(await liveVersion()).toBe('v1');
    await api.deploy(project, { kind: 'destroy' });
    expect(await liveVersion()).toBeUndefined();
  });
});

describe('a freeze', () => {
  test('refuses new requests and holds back earlier ones, but lets the holder finish', async () => {
    const [holder, waiter] = [await wait(), await wait()];
    await freeze('incident', { environment: 'prod*', until: clock.iso(600) });
    expect(await api.publish(project)).toMatchObject({
      status: 423,
      body: {
        code: 'environment_frozen',
        freeze: { reason: 'incident', by: 'admin', until: clock.iso(600) },
      },
    });
    expect((await api.publish(project, { environment: 'staging' })).status).toBe(201);
    expect((await api.complete(holder)).status).toBe(200);
    expect((await api.heartbeat(waiter)).body.granted).toBe(false);
    clock.advance(600);
    await becomes(waiter, 'running');
  });

  test("is cleared neither by a deployment nor by another freeze's end", async () => {
    const [holder, waiter] = [await wait(), await wait()];
    await freeze('short', { until: clock.iso(60) });
    await freeze('long');
    await api.complete(holder);
    await api.deploy(project, { override: 'hotfix' });
    clock.advance(60);
    expect((await api.heartbeat(waiter)).body.granted).toBe(false);
    expect((await api.environment(project)).freezes.map(({ reason }) => reason)).toEqual(['long']);
    await unfreeze('long');
    await becomes(waiter, 'running');
  });

  test('can lie in the future', async () => {
    expect((await freeze('later', { from: clock.iso(60), until: clock.iso(120) })).body.freeze.active).toBe(
      false,
    );
    await api.deploy(project);
    clock.advance(60);
    expect((await api.publish(project)).status).toBe(423);
  });

  test.each([
    [{ reason: undefined }, 'reason'],
    [{ reason: '  ' }, 'reason'],
    [{ until: '2020-01-01T00:00:00Z' }, 'until'],
    [{ until: 'tomorrow' }, 'until'],
    [{ from: '2030-01-02T00:00:00Z', until: '2030-01-01T00:00:00Z' }, 'until'],
    [{ weekly: { from: 'fri 16:00', until: 'mon 08:00', timeZone: 'Mars/Olympus' } }, 'weekly.timeZone'],
    [
      { weekly: { from: 'fri 16:00', until: 'mon 08:00', timeZone: 'UTC' }, until: '2030-01-01T00:00:00Z' },
      'weekly',
    ],
  ])('of %j is refused for its %s', async (body, field) => {
    expect((await freeze('bad', body)).body).toMatchObject({ status: 400, field });
    expect((await api.environment(project)).freezes).toEqual([]);
  });
});

test('all of the above kept every guarantee', async () => {
  expect(await violationsIn(cluster.storeOf())).toEqual([]);
});
