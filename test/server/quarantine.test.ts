import { randomUUID } from 'node:crypto';
import { rebuildViews } from '../../projections/rebuild.js';
import { readCheckpoint } from '../../projections/schema.js';
import { VIEWS } from '../../projections/view.js';
import { Database } from '../../src/database/database.js';
import { projectStream } from '../../src/domain/index.js';
import { rebuild } from '../../src/server/maintenance/rebuild.js';
import { verifyStorage } from '../../src/server/maintenance/verify.js';
import type { Server } from '../../src/server/server.js';
import { EventStore } from '../../src/store/event-store.js';
import { newSite, startReceiver, webhooksTo } from '../delivery/test-receiver.js';
import { deploymentPath, environmentPath, projectPath } from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { describeWithPostgres } from '../support/database.js';
import { serverVariables } from '../support/process.js';
import { until } from '../support/until.js';

const cleanUp = useCleanUp();
const storageOf = ({ app }: Server) => ({ database: app.get(Database), store: app.get(EventStore) });
const REFUSED = {
  status: 503,
  body: { detail: expect.stringMatching(/project bad is quarantined.*shiplock rebuild/) },
};

/** Appends a changed copy of the last event of the project `bad`. */
async function appendDamaged(server: Server, change: object) {
  const { store } = storageOf(server);
  const stream = projectStream('bad');
  const { id, type, revision, body } = (await store.read(stream, 0, 100)).at(-1)!;
  const events = [{ id: randomUUID(), type, json: JSON.stringify({ ...(body as object), ...change }) }];
  await store.append({ stream, expected: { revision, eventId: id }, events, timeoutMs: 4000 });
}

function deleteRow(server: Server, claim: any) {
  const sql = 'delete from shiplock_views.deployments where id = $1';
  return storageOf(server).database.query(sql, [claim.deployment.id]);
}

describeWithPostgres('a project that the views cannot fold', () => {
  test.each([
    ['of an unknown type', { type: 'Unheard' }],
    ['that the rules cannot apply', { data: null }],
    ['that the database refuses', { principal: null }],
  ])('for an event %s is set aside loudly, and the rest is served', async (_, change) => {
    const site = await newSite(cleanUp);
    const server = await site.start();
    const { api } = server;
    const claim = await api.claim('bad');
    const silent = await api.claim('good', { leaseSeconds: 10 });
    await appendDamaged(server, change);
    site.clock.advance(10);
    await until(async () => (await api.deployment(silent)).status === 'abandoned');

    for (const path of [
      environmentPath('bad'),
      `${environmentPath('bad')}?at=${site.clock.iso()}`,
      deploymentPath(claim.deployment),
      `${projectPath('bad')}/export`,
      '/v1/audit?project=bad',
      `/v1/explanations?requestId=${claim.deployment.requestId}`,
    ])
      expect(await api.get(path)).toMatchObject(REFUSED);
    for (const list of ['environments', 'deployments'])
      expect((await api.get(`/v1/${list}`)).body).toMatchObject({
        items: [{ project: 'good' }],
        quarantined: ['bad'],
      });
    const outsider = await api.withToken('viewer', { projects: ['good'] });
    expect((await outsider.get('/v1/environments')).body.quarantined).toBeUndefined();
    expect((await outsider.get('/v1/environments?project=bad')).body).toEqual({ items: [], next: null });

    expect((await api.get('/readyz')).status).toBe(200);
    expect((await api.get('/metrics')).body).toContain('shiplock_quarantined_streams 1\n');
    const logged = site.logged.map((line) => JSON.parse(line)).filter(({ level }) => level === 'error');
    expect(logged).toMatchObject([{ err: { message: expect.stringContaining('event 2 cannot be folded') } }]);
    const { violations } = await verifyStorage(storageOf(server));
    expect(violations.at(-1)!.message).toContain('project bad is quarantined');

    // The event is still in the log, so a rebuild cannot mend this.
    const audit = await api.audit('good');
    await expect(rebuild(serverVariables(site.storage), () => {})).rejects.toThrow(
      'project-bad stays quarantined',
    );
    expect(await api.audit('good')).toEqual(audit);
    expect(await api.get(environmentPath('bad'))).toMatchObject(REFUSED);
  });

  test('for a deleted row still deploys and sends notices, and a rebuild brings it back on every replica', async () => {
    const site = await newSite(cleanUp);
    const receiver = await startReceiver(cleanUp);
    const before = await site.start();
    const claim = await before.api.claim('bad', { version: 'v1' });
    await before.api.deployment(claim);
    await deleteRow(before, claim);
    await before.stop();

    const replicas = [await site.start(webhooksTo(receiver)), await site.start()] as const;
    const { api } = replicas[1];
    expect((await api.complete(claim, 'failed')).status).toBe(200);
    await api.deploy('bad', { version: 'v2' });
    for (const { api } of replicas) expect(await api.get(environmentPath('bad'))).toMatchObject(REFUSED);
    expect((await receiver.read(2))[0]!.payload).toMatchObject({
      type: 'DeploymentFailed',
      deployment: null,
    });

    await rebuildViews(storageOf(replicas[0]));
    for (const { api } of replicas)
      expect((await until(() => api.environment('bad'))).live.version).toBe('v2');
    await api.deploy('bad', { version: 'v3' });
    expect((await api.environment('bad')).live.version).toBe('v3');
    expect((await api.get('/metrics')).body).toContain('shiplock_quarantined_streams 0\n');
    expect((await verifyStorage(storageOf(replicas[0]))).violations).toEqual([]);
  });

  test('is set aside on a running replica when a rebuild is the first to meet the damage', async () => {
    // Only in PostgreSQL can a stored event be overwritten.
    const site = await newSite(cleanUp, { eventStoreServer: '' });
    const server = await site.start();
    await server.api.deploy('bad');
    await server.api.environment('bad');
    const damage = `update shiplock.events set body = '{}' where type = 'DeploymentSucceeded'`;
    await storageOf(server).database.query(damage);

    await expect(rebuild(serverVariables(site.storage), () => {})).rejects.toThrow(
      /is damaged.*Restore a backup/,
    );
    await until(async () => (await server.api.get(environmentPath('bad'))).status === 503);
    expect(await server.api.get(environmentPath('bad'))).toMatchObject(REFUSED);
  });

  test('is set aside by a list that meets the damage first', async () => {
    const server = await (await newSite(cleanUp)).start();
    const claim = await server.api.deploy('bad');
    await server.api.deploy('good');
    await server.api.deployment(claim);
    await deleteRow(server, claim);
    const { body } = await server.api.get('/v1/environments');
    expect(body).toMatchObject({ items: [{ project: 'good' }], quarantined: ['bad'] });
    expect(await server.api.get(environmentPath('bad'))).toMatchObject(REFUSED);
  });

  test('is left to the newer replicas in a rolling upgrade', async () => {
    const server = await (await newSite(cleanUp)).start();
    const { database } = storageOf(server);
    await server.api.deployment(await server.api.claim('bad'));
    await database.query('update shiplock_views.checkpoint set version = version + 1');
    await appendDamaged(server, { v: 99 });
    expect((await server.api.get('/readyz')).status).toBe(503);
    expect(await readCheckpoint(database, VIEWS)).toMatchObject({ seq: 2, quarantine: {} });
  });

  test('is not blamed for a fault of the schema', async () => {
    const server = await (await newSite(cleanUp)).start();
    const rename = (names: string) =>
      storageOf(server).database.query(`alter table shiplock_views.deployments rename ${names}`);
    await rename('status to gone');
    await server.api.deploy('shop', { version: 'v1' });
    expect((await server.api.get(environmentPath('shop'))).status).toBe(503);
    await rename('gone to status');
    expect((await until(() => server.api.environment('shop'))).live.version).toBe('v1');
  });
});
