import { jest } from '@jest/globals';
import { StoreUnavailableError } from '../../src/store/errors.js';
import { deploymentPath, newProject, projectPath } from '../support/api.js';
import { useReplicas } from '../support/replica.js';
import { codesOf } from './holding.js';

const slugPath = (project, slug) => `${projectPath(project)}/slugs/${slug}`;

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
