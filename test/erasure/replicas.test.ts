import { jest } from '@jest/globals';
import { firstDifference, rangeOf } from '../../src/client/digests.js';
import { Control } from '../../src/server/control/control.js';
import { digestLog } from '../../src/server/maintenance/digest.js';
import { verifyStorage } from '../../src/server/maintenance/verify.js';
import { isPlaceholder } from '../../src/store/erased-events.js';
import type { StorageSettings } from '../../src/store/open-storage.js';
import { openFeed } from '../delivery/open-feed.js';
import { lockNamed, newDatabase, protect, untilFree } from '../locks/fixture.js';
import { holdAppend } from '../server/holding.js';
import { ADMIN_TOKEN, type Api, bodyOf, environmentPath, newProject } from '../support/api.js';
import { describeWithPostgres } from '../support/database.js';
import { violationsIn, wholeLog } from '../support/log.js';
import { runShiplock } from '../support/process.js';
import type { Replica } from '../support/replica.js';
import { until } from '../support/until.js';
import { erase, type Mode, placesWith, storageOf, useSite } from './site.js';

jest.setTimeout(90_000);

function useTwoReplicas(mode: Mode) {
  const site = useSite();
  const pair = { site } as { site: typeof site; settings: StorageSettings; one: Replica; two: Replica };
  beforeAll(async () => {
    pair.settings = await site.newStore(mode);
    pair.one = await site.start(pair.settings);
    pair.two = await site.start(pair.settings);
  });
  return pair;
}

const put = async (api: Api, path: string, body?: object) =>
  bodyOf(await api.send('PUT', `/v1/${path}`, body));
const slugsOf = async (api: Api, project: string) =>
  bodyOf(await api.get(`/v1/projects/${project}/slugs`)).items;

const races = (mode: Mode) => () => {
  const pair = useTwoReplicas(mode);

  test('a publish that is stored first is kept, and the erasure is refused', async () => {
    const project = newProject();
    await pair.one.api.deploy(project);
    const held = holdAppend(storageOf(pair.one).store, 'ProjectErased');
    const erasing = erase(pair.one.api, project);
    await held.reached;
    const claim = await pair.two.api.claim(project);
    held.release();
    expect((await erasing).body).toMatchObject({
      code: 'publish_in_progress',
      deploymentId: claim.deployment.id,
    });
    expect(await pair.one.api.audit(project)).toHaveLength(5);
  });

  test('a publish that was decided on the old project is decided again, whole, in a new one', async () => {
    const project = newProject();
    const old = await pair.two.api.deploy(project, { version: project + '-old', slug: project });
    const held = holdAppend(storageOf(pair.two).store, 'PublishRequested');
    const publishing = pair.two.api.claim(project, { slug: project });
    await held.reached;
    bodyOf(await erase(pair.one.api, project));
    held.release();
    expect((await publishing).deployment.fence).toBe(2);
    expect(await slugsOf(pair.two.api, project)).toHaveLength(1);
    expect((await pair.two.api.complete(old)).status).toBe(404);
    expect((await pair.two.api.environment(project)).live).toBeNull();
    await until(async () => (await placesWith(pair.two, project + '-old')).length === 0);
  });

  test('a slug that is reserved just before the erasure is stored is released too', async () => {
    const project = newProject();
    await pair.one.api.deploy(project);
    const held = holdAppend(storageOf(pair.one).store, 'ProjectErased');
    const erasing = erase(pair.one.api, project);
    await held.reached;
    await put(pair.two.api, `projects/${project}/slugs/${project}`);
    held.release();
    bodyOf(await erasing);
    await until(async () => (await slugsOf(pair.two.api, project)).length === 0);
  });

  test('an erasure that was cut short is finished by the next replica to start', async () => {
    const project = newProject();
    await pair.one.api.deploy(project, { version: project + '-old' });
    await pair.site.stop(pair.two);
    jest.spyOn(storageOf(pair.one).store, 'erase').mockRejectedValue(new Error('crash'));
    expect(bodyOf(await erase(pair.one.api, project)).finished).toBe(false);
    expect(await placesWith(pair.one, project + '-old')).toContain('log');
    const kept = await digestLog(storageOf(pair.one).store);
    await pair.one.api.deploy(project, { version: 'new' });
    expect((await verifyStorage(storageOf(pair.one))).violations).toEqual([]);
    await pair.site.stop(pair.one);

    const next = await pair.site.start(pair.settings);
    await until(async () => (await placesWith(next, project + '-old')).length === 0);
    expect((await next.api.environment(project)).live.version).toBe('new');
    const { store } = storageOf(next);
    expect(firstDifference(kept, await digestLog(store, rangeOf(kept)))).toBeUndefined();
    expect((await verifyStorage(storageOf(next))).violations).toEqual([]);
    expect((await wholeLog(store)).filter(({ type }) => type === 'RecoveryStarted')).toEqual([]);
  });
};

describeWithPostgres('two replicas on PostgreSQL', races('PostgreSQL'));
describeWithPostgres('two replicas on EventStoreDB', races('EventStoreDB'));

describeWithPostgres('erasing', () => {
  const pair = useTwoReplicas('PostgreSQL');

  test('needs a scope that covers the whole project, and a project', async () => {
    const { api } = pair.one;
    const project = newProject();
    await api.deploy(project);
    const statusWith = async (scope: object) =>
      (await erase(await api.withToken('admin', scope), project)).status;
    expect(await statusWith({ environments: ['production'] })).toBe(403);
    expect(await statusWith({ projects: ['other'] })).toBe(403);
    expect(await statusWith({ projects: [project] })).toBe(200);
    expect((await erase(api, newProject())).status).toBe(404);
  });

  test('ends the tokens of the project and what they set, and names what remains', async () => {
    const { api } = pair.one;
    const [project, other] = [newProject('erased'), newProject()];
    const ci = await api.withToken('deployer', { projects: [project] });
    const owner = await api.withToken('admin', { projects: [project, other] });
    const wide = await api.withToken('deployer', { name: 'wide', projects: ['erased-*'] });
    await ci.deploy(project);
    await put(wide, 'freezes/incident', { project, reason: 'old-secret' });
    await put(owner, 'freezes/sale', { project, reason: 'old-secret' });
    await put(owner, 'policies/own', { project, description: 'old-secret', deployers: ['nobody'] });
    pair.site.clock.advance(1);
    await put(api, 'freezes/admin%2Fkept', { project, environment: 'staging', reason: 'by the operator' });
    await put(api, 'policies/kept', { project, holdOnAbandon: true });
    const feed = await openFeed(owner);

    const erasure = await until(async () => {
      const answer = bodyOf(await erase(api, project));
      return answer.finished && answer;
    });
    expect(erasure.ended).toEqual({ tokens: 2, freezes: 2, policies: 1 });
    expect(erasure.remaining).toEqual({ tokens: ['wide'], freezes: ['admin/kept'], policies: ['kept'] });
    const statusOnTwo = async ({ token }: Api, name: string) =>
      (await pair.two.api.as(token).get(environmentPath(name))).status;
    expect(await statusOnTwo(ci, project)).toBe(401);
    expect(await statusOnTwo(owner, project)).toBe(403);
    await owner.deploy(other);
    await feed.ended;

    pair.site.clock.advance(1);
    const next = await api.withToken('deployer', { projects: [project] });
    await next.deploy(project);
    for (const path of ['/v1/audit', `/v1/projects/${project}/export`]) {
      const text = JSON.stringify(bodyOf(await next.get(path)));
      expect(text).toContain('by the operator');
      expect(text).not.toMatch(/old-secret|wide\/incident/);
    }
    const scoped = await api.withToken('admin', { projects: ['erased-*'] });
    expect(bodyOf(await erase(scoped, project)).remaining).not.toHaveProperty('tokens');
    expect((await verifyStorage(storageOf(pair.two))).violations).toEqual([]);
  });

  test('ends the token of each customer who never deployed', async () => {
    const project = newProject();
    for (let customer = 0; customer < 2; customer++) {
      pair.site.clock.advance(1);
      const ci = await pair.one.api.withToken('deployer', { projects: [project] });
      bodyOf(await erase(pair.one.api, project));
      await until(async () => (await ci.get('/v1/whoami')).status === 401);
    }
  });

  test('refuses an old token that is not yet revoked, and later spares the new one', async () => {
    const { api } = pair.one;
    const project = newProject();
    const old = await api.withToken('deployer', { projects: [project] });
    await old.deploy(project);
    const crashes = [pair.one, pair.two].map(({ app }) =>
      jest.spyOn(app.get(Control), 'endProjectAccess').mockRejectedValue(new Error('crash')),
    );
    expect(bodyOf(await erase(api, project)).finished).toBe(false);
    expect((await old.publish(project, { slug: project })).body.detail).toMatch(/lost the project/);
    expect(await slugsOf(api, project)).toEqual([]);

    pair.site.clock.advance(1);
    const next = await api.withToken('deployer', { projects: [project] });
    await put(next, 'freezes/new', { project, environment: 'staging', reason: 'new' });
    await next.deploy(project, { slug: project });
    for (const crash of crashes) crash.mockRestore();
    await until(async () => (await old.get('/v1/whoami')).status === 401);
    expect((await next.publish(project, { environment: 'staging' })).body.code).toBe('environment_frozen');
    expect(await slugsOf(next, project)).toHaveLength(1);
  });

  test('waits until a hold has let go of its lock', async () => {
    const { api } = pair.one;
    const database = newDatabase({ holdOnFailure: true });
    await protect(api, database);
    const migration = await api.claim(database.migrate);
    await api.complete(migration, 'failed');
    expect((await erase(api, database.migrate)).body.detail).toMatch(/Force-release it first/);
    expect((await lockNamed(api, database.lock)).holders).toHaveLength(1);
    await api.forceRelease(migration);
    bodyOf(await erase(api, database.migrate));
    await untilFree(api, database.lock);
    await api.deploy(database.migrate);
    expect((await verifyStorage(storageOf(pair.two))).violations).toEqual([]);
  });

  test('from the CLI needs the name twice', async () => {
    const project = newProject();
    await pair.one.api.deploy(project);
    const variables = { SHIPLOCK_URL: pair.one.url, SHIPLOCK_TOKEN: ADMIN_TOKEN };
    const run = (...more: string[]) =>
      runShiplock(['erase', project, '--reason', 'gone', ...more], variables);
    expect((await Promise.all([run(), run('--confirm', 'other')])).map(({ code }) => code)).toEqual([64, 64]);
    expect(await pair.one.api.audit(project)).toHaveLength(3);
    expect(await run('--confirm', project)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('with 3 events'),
    });
  });

  test('without the event that records it is a violation', async () => {
    const project = newProject();
    await pair.one.api.deploy(project);
    const { store } = storageOf(pair.one);
    await store.erase(`project-${project}`, 3);
    expect((await store.read(`project-${project}`, 0, 3)).map(isPlaceholder)).toEqual([true, true, true]);
    await pair.site.stop(pair.one);
    expect((await violationsIn(storageOf(pair.two).store)).join()).toMatch(
      /were erased, and no event records/,
    );
  });
});
