import { jest } from '@jest/globals';
import { ViewRunner } from '../../projections/runner.js';
import { newProject } from '../support/api.js';
import { violationsIn } from '../support/log.js';
import { useReplicas } from '../support/replica.js';

const cluster = useReplicas();
let api, project;

beforeEach(() => {
  api = cluster.api;
  project = newProject();
});

const wait = (body = {}) => api.claim(project, { onConflict: 'queue', leaseSeconds: 3600, ...body });
const statusOf = async (claim) => (await api.deployment(claim)).status;
const liveVersion = async () => (await api.environment(project)).live?.version;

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
    const views = cluster.replicas[0]!.app.get(ViewRunner);
    const catchUp = jest.spyOn(views, 'catchUp').mockImplementation(async () => {
      catchUp.mockRestore();
      await api.deploy(project, { version: 'v3' });
      await views.catchUp();
    });
    expect(await api.rollback(project)).toMatchObject({
      status: 201,
      body: { deployment: { version: 'v2' } },
    });
  });

  test('an override lets one request pass, but never past the holder', async () => {
    await api.deploy(project, { sequence: 900 });
    const holder = await api.claim(project);
    expect((await api.publish(project, { sequence: 1, override: 'new CI' })).body.code).toBe(
      'publish_in_progress',
    );
    await api.complete(holder);
    await api.deploy(project, { sequence: 1, override: 'new CI' });
    expect(await outdated({ sequence: 2 })).toBe(true);
    expect(await outdated({ sequence: 2, counter: 'new CI' })).toBe(false);
  });

  test('an outdated answer gives both numbers, the counter, the newer deployment and the way out', async () => {
    const counter = 'deploy.yml';
    const newer = await api.deploy(project, { version: 'v24', sequence: 24, counter, metadata: { n: 24 } });
    for (let more = 0; more < 5; more++) await api.deploy(project, { version: 'hotfix' });
    const { body } = await api.publish(project, { sequence: 2, counter });
    expect(body).toMatchObject({
      deploymentId: newer.deployment.id,
      deployment: { version: 'v24', status: 'succeeded', metadata: { n: 24 } },
      outdated: { cause: 'newer', sequence: 2, newerSequence: 24, counter },
    });
    expect(body.detail).toMatch(
      /Sequence 2 of the counter "deploy.yml".* v24 by admin has sequence 24\..* use a new counter/,
    );
  });

  test('a counter needs a sequence', async () => {
    expect((await api.publish(project, { counter: 'ci' })).body).toMatchObject({
      status: 400,
      field: 'counter',
    });
  });

  test('a rollback with no default target lists the choices, and is in the audit log', async () => {
    for (const version of ['v1', 'v2']) await api.deploy(project, { version });
    await api.claim(project, { version: 'v3' });
    const { body } = await api.rollback(project, { reason: 'errors' });
    expect(body).toMatchObject({
      code: 'publish_in_progress',
      choices: [{ version: 'v2' }, { version: 'v1' }],
    });
    expect(body.detail).toMatch(/version v2 .* or version v1/);
    expect(await api.audit(project, { requestId: body.requestId })).toMatchObject([
      { data: { rollback: 'default', reason: 'errors' } },
      { data: { code: 'publish_in_progress' } },
    ]);
  });

  test('a rollback names a version of any age, with the metadata of its newest success', async () => {
    for (const build of [1, 2]) await api.deploy(project, { version: 'old', metadata: { build } });
    for (let n = 0; n < 51; n++) await api.deploy(project, { version: `v${n}` });
    expect((await api.rollback(project, { toVersion: 'none' })).body).toMatchObject({
      status: 400,
      field: 'toVersion',
    });
    expect((await api.rollback(project, { toVersion: 'old' })).body.deployment).toMatchObject({
      version: 'old',
      metadata: { build: 2 },
    });
  });

  test('a rollback keeps the slug, which can therefore not be released', async () => {
    for (const version of ['v1', 'v2']) await api.deploy(project, { version, slug: project });
    await api.complete((await api.rollback(project)).body);
    expect((await api.send('DELETE', `/v1/projects/${project}/slugs/${project}`)).body).toMatchObject({
      code: 'slug_in_use',
      deployment: { version: 'v1', slug: project },
    });
  });

  test('a task leaves live alone, and a destroy clears it', async () => {
    await api.deploy(project, { version: 'v1' });
    await api.deploy(project, { version: 'migration', kind: 'task' });
    expect(await liveVersion()).toBe('v1');
    await api.deploy(project, { kind: 'destroy' });
    expect(await liveVersion()).toBeUndefined();
  });
});

test('all of the above kept every guarantee', async () => {
  expect(await violationsIn(cluster.storeOf())).toEqual([]);
});
