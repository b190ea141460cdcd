import { jest } from '@jest/globals';
import { newProject, projectPath } from '../support/api.js';
import { describeWithPostgres } from '../support/database.js';
import { useReplicas } from '../support/replica.js';
import { codesOf, holdAppend } from './holding.js';

const slugPath = (project, slug) => `${projectPath(project)}/slugs/${slug}`;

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
