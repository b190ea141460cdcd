import { jest } from '@jest/globals';
import { StoreUnavailableError } from '../../src/store/errors.js';
import { deploymentPath, newProject, projectPath } from '../support/api.js';
import { describeWithPostgres } from '../support/database.js';
import { violationsIn } from '../support/log.js';
import { useReplicas } from '../support/replica.js';
import { codesOf, holdAppend } from './holding.js';

const slugPath = (project, slug) => `${projectPath(project)}/slugs/${slug}`;

function racesThrough(count: number) {
  const cluster = useReplicas({ count, variables: { SHIPLOCK_PUBLISH_RATE: '0' } });

  async function expectOneWinner(project, requests, body) {
    const answers = await Promise.all(
      Array.from({ length: requests }, (_, n) => cluster.via(n).publish(project, body)),
    );
    const [winner, ...others] = answers.filter(({ status }) => status === 201);
    expect(others).toEqual([]);
    for (const loser of answers.filter((answer) => answer !== winner)) {
      expect(loser.status).toBe(409);
      expect(loser.body).toMatchObject({
        code: 'publish_in_progress',
        nextAction: 'wait',
        deploymentId: winner.body.deployment.id,
        sameVersion: true,
      });
      expect(loser.body.detail).not.toMatch(/fail|rename/i);
      expect(loser.headers.get('retry-after')).toBe('30');
    }
    const requested = await cluster.via(1).audit(project, { type: 'PublishRequested' });
    expect(requested.map((item) => item.requestId)).toEqual(
      expect.arrayContaining(answers.map(({ headers }) => headers.get('x-request-id'))),
    );
    const rejected = await cluster.api.audit(project, { type: 'PublishRejected' });
    expect(rejected.map((item) => item.data.blockedBy.deploymentId)).toEqual(
      Array(requests - 1).fill(winner.body.deployment.id),
    );
    expect((await cluster.api.heartbeat(winner.body)).body.granted).toBe(true);
  }

  test.each([3, 200])(
    '%i first publishes with a slug give one claim, and the losers are told to wait',
    async (requests) => {
      const project = newProject();
      await expectOneWinner(project, requests, { version: 'v1', slug: project });
    },
  );

  test.each([3, 200])('%i republishes of a live app give one claim', async (requests) => {
    const project = newProject();
    await cluster.via(1).deploy(project, { version: 'v1', slug: project });
    await expectOneWinner(project, requests, { version: 'v2', slug: project });
    expect((await cluster.api.environment(project)).live.version).toBe('v1');
  });

  test('two projects racing for a slug give one owner, and the loser is not told who', async () => {
    const [slug, ...projects] = [newProject('slug'), newProject(), newProject()];
    const answers = await Promise.all(
      projects.map((project, n) => cluster.via(n).publish(project, { slug })),
    );
    expect(codesOf(answers)).toEqual([201, 'slug_taken']);
    const loser = answers.findIndex(({ status }) => status === 409);
    expect(answers[loser].body.nextAction).toBe('rename');
    const audit = await cluster.api.audit(projects[loser]);
    expect(audit.at(-1).data.code).toBe('slug_taken');
    expect(JSON.stringify([answers[loser].body, audit])).not.toContain(projects[1 - loser]);
  });

  test('the log keeps every guarantee', async () => {
    expect(await violationsIn(cluster.storeOf())).toEqual([]);
  });
}

describe('races through one replica', () => racesThrough(1));
describeWithPostgres('races through two replicas', () => racesThrough(2));

describe('a deployment', () => {
  const cluster = useReplicas();

  test('goes from claim to live, with progress and a rising fence', async () => {
    const { api } = cluster;
    const project = newProject();
    const claim = await api.claim(project, { version: 'v1', actor: 'ci', metadata: { commit: 'abc' } });
    expect(claim).toMatchObject({
      granted: true,
      heartbeatSeconds: 30,
      leaseSeconds: 300,
      deployment: { status: 'running', fence: 1, expiresAt: cluster.clock.iso(300) },
    });
    cluster.clock.advance(30);
    expect((await api.heartbeat(claim, 'building')).body.deployment).toMatchObject({
      progress: 'building',
      lastHeartbeatAt: cluster.clock.iso(),
    });
    const done = await api.complete(claim, 'succeeded', { url: 'https://shop.example' });
    expect(await api.environment(project)).toMatchObject({
      current: null,
      live: done.body.deployment,
      liveUncertain: null,
      queue: [],
      freezes: [],
    });
    expect(await api.complete(claim)).toMatchObject({ status: 200, body: done.body });
    expect((await api.complete(claim, 'failed')).body.code).toBe('claim_lost');
    expect((await api.claim(project)).deployment.fence).toBe(2);
  });

  test('inherits nothing, and live stays through a running or failed republish', async () => {
    const { api } = cluster;
    const project = newProject();
    await api.deploy(project, { version: 'v1' });
    const second = await api.claim(project, { version: 'v2' });
    expect((await api.environment(project)).live.version).toBe('v1');
    await api.heartbeat(second, 'migrating');
    await api.complete(second, 'failed', { error: 'out of memory' });
    expect(await api.environment(project)).toMatchObject({
      live: { version: 'v1' },
      liveUncertain: second.deployment.id,
    });

    const third = await api.claim(project, { version: 'v3' });
    expect(third.deployment).toMatchObject({ error: null, progress: null, url: null });
    await api.complete(third);
    expect(await api.environment(project)).toMatchObject({ live: { version: 'v3' }, liveUncertain: null });
    expect((await api.deployment(second)).error).toBe('out of memory');
  });

  test('blocks its own environment alone, under any spelling of the names', async () => {
    const project = `acme/${newProject()}`;
    await cluster.api.claim(project, { version: 'v1' });
    expect((await cluster.api.publish(project, { environment: 'staging' })).status).toBe(201);
    const loser = await cluster.api.publish(` ${project.toUpperCase()} `, {
      environment: 'Production',
      version: 'v2',
    });
    expect(loser.body).toMatchObject({
      code: 'publish_in_progress',
      sameVersion: false,
      deployment: { project },
    });
  });

  test('answers only to its own token, and never shows a hash of it', async () => {
    const { api } = cluster;
    const project = newProject();
    const [claim, other] = [
      await api.claim(project, { key: 'k' }),
      await api.claim(project, { environment: 'staging' }),
    ];
    const forged = { ...claim, claimToken: other.claimToken };
    expect(codesOf([await api.heartbeat(forged), await api.complete(forged)])).toEqual([
      'claim_lost',
      'claim_lost',
    ]);
    expect((await api.deployment(claim)).revision).toBe(claim.deployment.revision);
    const shown = [
      claim,
      await api.audit(project),
      await api.environment(project),
      (await api.get(`/v1/deployments?project=${project}`)).body,
    ];
    expect(JSON.stringify(shown)).not.toMatch(/hash|internal|secrets/i);
  });

  test('is still answered truly long after the stream has let go of it', async () => {
    const { api } = cluster;
    const project = newProject();
    const first = await api.deploy(project, { key: 'first' });
    for (let more = 0; more < 8; more++) await api.deploy(project);
    expect((await api.complete(first)).body.deployment.status).toBe('succeeded');
    expect((await api.heartbeat(first)).body).toMatchObject({
      code: 'claim_lost',
      deployment: { status: 'succeeded' },
    });
    expect((await api.publish(project, { key: 'first' })).body).toMatchObject({
      code: 'claim_lost',
      deploymentId: first.deployment.id,
    });
    expect((await api.heartbeat({ ...first, deployment: { project, id: 'dep_none' } })).status).toBe(404);
    expect((await api.get(deploymentPath({ project: newProject(), id: first.deployment.id }))).status).toBe(
      404,
    );
  });

  test('is stored once and granted when the reply to its append is lost', async () => {
    const store = cluster.storeOf();
    const project = newProject();
    const append = store.append.bind(store);
    const spy = jest.spyOn(store, 'append').mockImplementation(async (request) => {
      const result = await append(request);
      if (!request.stream.includes(project)) return result;
      spy.mockRestore();
      throw new StoreUnavailableError('The reply was lost.');
    });
    expect((await cluster.api.publish(project)).status).toBe(201);
    expect((await cluster.api.audit(project)).map((item) => item.type)).toEqual([
      'PublishRequested',
      'DeploymentClaimed',
    ]);
  });

  test('keeps a slug with its project until it is unused and released', async () => {
    const { api } = cluster;
    const [owner, other, slug] = [newProject(), newProject(), newProject('slug')];
    expect((await api.send('PUT', slugPath(owner, slug.toUpperCase()))).body).toEqual({
      slug,
      project: owner,
      reserved: true,
    });
    expect(
      codesOf([await api.publish(other, { slug }), await api.send('PUT', slugPath(other, slug))]),
    ).toEqual(['slug_taken', 'slug_taken']);
    expect((await api.send('DELETE', slugPath(other, slug))).status).toBe(404);

    const claim = await api.claim(owner, { slug });
    expect((await api.send('DELETE', slugPath(owner, slug))).body.code).toBe('slug_in_use');
    await api.complete(claim);
    expect((await api.send('DELETE', slugPath(owner, slug))).body.code).toBe('slug_in_use');
    await api.deploy(owner, { kind: 'destroy' });
    expect((await api.send('DELETE', slugPath(owner, slug))).body.reserved).toBe(false);
    expect((await api.publish(other, { slug })).status).toBe(201);
    expect((await api.publish(owner, { slug })).body.code).toBe('slug_taken');
  });
});

describeWithPostgres('two replicas', () => {
  const cluster = useReplicas({ count: 2 });

  test('a stale cache gives no wrong grant and no wrong refusal', async () => {
    const [here, there] = [cluster.via(0), cluster.via(1)];
    const project = newProject();
    await here.deploy(project);
    const theirs = await there.claim(project);
    expect((await here.publish(project)).body.deploymentId).toBe(theirs.deployment.id);
    await there.complete(theirs);
    const ours = await here.claim(project, { key: 'one' });
    // `there` has never seen this deployment, and its refusal would append nothing.
    expect((await there.heartbeat(ours)).status).toBe(200);
    await here.forceRelease(ours);
    expect((await there.complete({ ...ours, claimToken: 'wrong' })).body.deployment.status).toBe('abandoned');
    expect((await there.heartbeat(ours)).body.code).toBe('claim_lost');

    const waiting = await here.claim(project, {
      onConflict: 'latest',
      debounceSeconds: 60,
      runBy: 'orchestrator',
    });
    expect((await there.start(waiting)).body.code).toBe('not_claimed');
    await here.cancel(waiting);
    expect((await there.start(waiting)).body.code).toBe('claim_lost');
  });

  test('a cache that is thousands of events behind catches up through a snapshot', async () => {
    const project = newProject();
    const claim = await cluster.via(1).claim(project, { key: 'old' });
    for (let round = 0; round < 6; round++)
      await Promise.all(Array.from({ length: 100 }, () => cluster.api.heartbeat(claim)));
    const read = jest.spyOn(cluster.storeOf(1), 'read');
    const repeat = await cluster.via(1).publish(project, { key: 'old' });
    expect(repeat.body).toMatchObject({ claimToken: claim.claimToken, deployment: { revision: 602 } });
    const eventsRead = (await Promise.all(read.mock.results.map(({ value }) => value))).flat().length;
    read.mockRestore();
    expect(eventsRead).toBeLessThan(300);
  });

  test('a repeat with the same key gets the same claim on any replica, and counts as a heartbeat', async () => {
    const project = newProject();
    const request = { key: 'build-7', version: 'v1', metadata: { a: 1, b: 2 } };
    const [first, twin] = await Promise.all([
      cluster.via(0).claim(project, request),
      cluster.via(1).claim(project, request),
    ]);
    expect(twin).toMatchObject({ claimToken: first.claimToken, deployment: { id: first.deployment.id } });
    cluster.clock.advance(100);
    const repeat = await cluster.via(1).publish(project, { ...request, metadata: { b: 2, a: 1 } });
    expect(repeat).toMatchObject({
      status: 201,
      body: { claimToken: first.claimToken, deployment: { expiresAt: cluster.clock.iso(300) } },
    });

    expect((await cluster.api.publish(project, { ...request, version: 'v2' })).status).toBe(422);
    const stranger = await cluster.api.withToken('deployer');
    expect((await stranger.publish(project, request)).body.code).toBe('publish_in_progress');

    await cluster.api.complete(first);
    const late = await cluster.via(1).publish(project, request);
    expect(late.body.code).toBe('claim_lost');
    expect(late.body.claimToken).toBeUndefined();
    cluster.clock.advance(24 * 3600);
    expect((await cluster.api.claim(project, request)).deployment.id).not.toBe(first.deployment.id);
  });

  test('a claim left to an orchestrator is started once, and a repeat of that start gets its token', async () => {
    const project = newProject();
    const request = { key: 'button', runBy: 'orchestrator' };
    const claim = await cluster.api.claim(project, request);
    expect(claim.deployment.status).toBe('claimed');
    expect(claim.claimToken).toBeUndefined();
    const starts = await Promise.all(
      [0, 1, 2, 3].map((n) => cluster.via(n).start(claim, `worker-${n}`, `start-${n}`)),
    );
    expect(codesOf(starts)).toEqual([200, 'already_started', 'already_started', 'already_started']);
    const won = starts.findIndex(({ status }) => status === 200);
    expect((await cluster.via(won + 1).start(claim, `worker-${won}`, `start-${won}`)).body.claimToken).toBe(
      starts[won].body.claimToken,
    );
    await cluster.api.complete(starts[won].body);
    expect(await cluster.api.publish(project, request)).toMatchObject({
      status: 200,
      body: { granted: false, deployment: { status: 'succeeded' } },
    });
  });

  describe('a release racing a publish', () => {
    let owner, other, slug;
    beforeEach(async () => {
      [owner, other, slug] = [newProject(), newProject(), newProject('slug')];
      await cluster.api.send('PUT', slugPath(owner, slug));
    });

    test('is refused when the claim lands first', async () => {
      const held = holdAppend(cluster.storeOf(0), 'SlugRetired');
      const release = cluster.via(0).send('DELETE', slugPath(owner, slug));
      await held.reached;
      await cluster.via(1).claim(owner, { slug });
      held.release();
      expect((await release).body.code).toBe('slug_in_use');
      expect((await cluster.api.publish(other, { slug })).body.code).toBe('slug_taken');
    });

    test('keeps the claim from using a slug that has since gone to another project', async () => {
      const held = holdAppend(cluster.storeOf(0), 'DeploymentClaimed');
      const publish = cluster.via(0).publish(owner, { slug });
      await held.reached;
      await cluster.via(1).send('DELETE', slugPath(owner, slug));
      await cluster.via(1).claim(other, { slug });
      held.release();
      expect((await publish).body.code).toBe('slug_taken');
    });

    test('does not free the new reservation of a publish that came between its two steps', async () => {
      const held = holdAppend(cluster.storeOf(0), 'SlugReleased');
      const release = cluster.via(0).send('DELETE', slugPath(owner, slug));
      await held.reached;
      await cluster.via(1).claim(owner, { slug });
      held.release();
      await release;
      expect((await cluster.api.publish(other, { slug })).body.code).toBe('slug_taken');
    });
  });
});
