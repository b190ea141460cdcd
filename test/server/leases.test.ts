import { jest } from '@jest/globals';
import { DeadlineWatch } from '../../src/server/publishing/deadline-watch.js';
import { deploymentPath, newProject } from '../support/api.js';
import { describeWithPostgres } from '../support/database.js';
import { violationsIn } from '../support/log.js';
import { useReplicas } from '../support/replica.js';
import { holdAppend } from './holding.js';

const untilEnded = async (api, claim) =>
  (await api.get(`${deploymentPath(claim.deployment)}?wait=20&after=${Number.MAX_SAFE_INTEGER}`)).body
    .deployment;

describe('with the saga stopped', () => {
  const cluster = useReplicas();
  beforeAll(() => cluster.replicas[0].app.get(DeadlineWatch).onModuleDestroy());

  test('a holder silent for 4:59 keeps its claim, and one silent for ten minutes is taken over', async () => {
    const { api, clock } = cluster;
    const project = newProject();
    const silent = await api.claim(project);
    clock.advance(299);
    expect((await api.publish(project)).body.code).toBe('publish_in_progress');
    clock.advance(301);
    expect((await api.claim(project)).deployment.fence).toBe(2);
    expect(await api.deployment(silent)).toMatchObject({ status: 'abandoned', reason: 'silent' });
  });

  test('an overdue holder can renew or finish until the abandonment is written', async () => {
    const { api, clock } = cluster;
    const claim = await api.claim(newProject());
    clock.advance(600);
    expect((await api.heartbeat(claim)).body.granted).toBe(true);
    clock.advance(600);
    expect((await api.complete(claim)).body.deployment.status).toBe('succeeded');
  });

  test('an abandoned holder can neither renew nor finish, nor disturb its successor', async () => {
    const { api, clock } = cluster;
    const project = newProject();
    const zombie = await api.claim(project, { version: 'old' });
    clock.advance(600);
    const successor = await api.deploy(project, { version: 'new' });
    const running = await api.claim(project);

    expect((await api.heartbeat(zombie)).body).toMatchObject({ code: 'claim_lost', nextAction: 'stop' });
    for (let repeat = 0; repeat < 2; repeat++)
      expect((await api.complete(zombie)).body.code).toBe('claim_lost');
    expect((await api.complete({ ...running, claimToken: zombie.claimToken })).body.code).toBe('claim_lost');

    expect(await api.environment(project)).toMatchObject({
      current: running.deployment,
      live: { id: successor.deployment.id },
      liveUncertain: zombie.deployment.id,
    });
    expect(await api.deployment(zombie)).toMatchObject({ status: 'abandoned', lateResult: 'succeeded' });
    expect(await api.audit(project, { type: 'LateResultReported' })).toHaveLength(1);
  });

  test.each([
    [300, 60],
    [100, 20],
    [2, 5],
  ])('after an outage a lease of %i s gets a grace of %i s', async (leaseSeconds, graceSeconds) => {
    const { api, clock } = cluster;
    const project = newProject();
    await api.claim(project, { leaseSeconds });
    clock.outage(3600);
    clock.advance(graceSeconds - 0.001);
    expect((await api.publish(project)).body.code).toBe('publish_in_progress');
    clock.advance(0.001);
    expect((await api.publish(project)).status).toBe(201);
  });

  test('a deadline set after an outage gets no grace', async () => {
    const { api, clock } = cluster;
    const project = newProject();
    clock.outage(3600);
    clock.advance(1);
    await api.claim(project, { leaseSeconds: 2 });
    clock.advance(2);
    expect((await api.publish(project)).status).toBe(201);
  });
});

describe('the saga', () => {
  const cluster = useReplicas();

  test('leaves a build that heartbeats for hours, and abandons a silent one with no request', async () => {
    const { api, clock } = cluster;
    const [slow, silent] = [await api.claim(newProject()), await api.claim(newProject())];
    for (let minutes = 0; minutes < 180; minutes += 4) {
      clock.advance(240);
      expect((await api.heartbeat(slow)).status).toBe(200);
    }
    expect(await untilEnded(api, silent)).toMatchObject({ status: 'abandoned', reason: 'silent' });
    expect((await api.audit(silent.deployment.project)).at(-1)).toMatchObject({
      type: 'DeploymentAbandoned',
      principal: 'shiplock',
    });
    expect((await api.complete(slow)).body.deployment.status).toBe('succeeded');
  });

  test('abandons a claim that no orchestrator starts, without doubting what is live', async () => {
    const { api, clock } = cluster;
    const claim = await api.claim(newProject(), { runBy: 'orchestrator', startTimeoutSeconds: 20 });
    clock.advance(20);
    expect(await untilEnded(api, claim)).toMatchObject({ status: 'abandoned', reason: 'never_started' });
    expect((await api.start(claim)).body.code).toBe('claim_lost');
    expect((await api.environment(claim.deployment.project)).liveUncertain).toBeNull();
  });

  test('outlives a project that keeps failing, and serves the others meanwhile', async () => {
    const { api, clock } = cluster;
    const [broken, sound] = [await api.claim(newProject()), await api.claim(newProject())];
    const store = cluster.storeOf();
    const append = store.append.bind(store);
    const spy = jest
      .spyOn(store, 'append')
      .mockImplementation((request) =>
        request.stream.includes(broken.deployment.project)
          ? Promise.reject(new Error('broken'))
          : append(request),
      );
    clock.advance(300);
    expect((await untilEnded(api, sound)).status).toBe('abandoned');
    expect((await api.deployment(broken)).status).toBe('running');
    spy.mockRestore();
    expect((await untilEnded(api, broken)).status).toBe('abandoned');
  });
});

describeWithPostgres('a heartbeat racing the abandonment', () => {
  const cluster = useReplicas({ count: 2 });

  test('every replica runs the saga, and a holder is abandoned once', async () => {
    const claims = await Promise.all(
      Array.from({ length: 20 }, (_, n) => cluster.via(n).claim(newProject('once'))),
    );
    cluster.clock.advance(300);
    await Promise.all(claims.map((claim) => untilEnded(cluster.api, claim)));
    expect(await cluster.api.audit('once-*', { type: 'DeploymentAbandoned' })).toHaveLength(20);
    await cluster.replicas[1].app.get(DeadlineWatch).onModuleDestroy();
  });

  test('keeps the claim if it lands first', async () => {
    const claim = await cluster.api.claim(newProject());
    const abandonment = holdAppend(cluster.storeOf(0), 'DeploymentAbandoned', claim.deployment.project);
    cluster.clock.advance(300);
    await abandonment.reached;
    expect((await cluster.via(1).heartbeat(claim)).status).toBe(200);
    abandonment.release();
    // This queues behind the saga's command on its replica, so that has been decided again by the time it is answered.
    expect((await cluster.via(0).complete(claim)).body.deployment.status).toBe('succeeded');
    expect(await cluster.api.audit(claim.deployment.project, { type: 'DeploymentAbandoned' })).toEqual([]);
  });

  test('loses the claim if it lands second', async () => {
    const claim = await cluster.api.claim(newProject());
    const heartbeat = holdAppend(cluster.storeOf(1), 'DeploymentHeartbeat');
    const answer = cluster.via(1).heartbeat(claim);
    await heartbeat.reached;
    cluster.clock.advance(300);
    await untilEnded(cluster.api, claim);
    heartbeat.release();
    expect((await answer).body.code).toBe('claim_lost');
    expect(await cluster.api.audit(claim.deployment.project, { type: 'DeploymentHeartbeat' })).toEqual([]);
    expect(await violationsIn(cluster.storeOf())).toEqual([]);
  });
});
