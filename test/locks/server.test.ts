import { jest } from '@jest/globals';
import { Shiplock } from '../../src/client/index.js';
import { ADMIN_TOKEN, bodyOf, newProject } from '../support/api.js';
import { useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';
import { lockNamed, newDatabase, protect, QUEUE, untilFree, untilRunning, useDatabases } from './fixture.js';

const server = useReplicas();
const nextDatabase = useDatabases(() => server.api, { holdOnFailure: true });

test('a deploy with no lock writes to its own stream alone', async () => {
  const project = newProject();
  const append = jest.spyOn(server.storeOf(), 'append');
  const { deployment } = await server.api.deploy(project);
  const writes = append.mock.calls
    .map(([call]) => call)
    .filter(({ stream, events }) => events.length > 0 || stream.includes(project));
  append.mockRestore();
  expect(writes.map(({ stream }) => stream)).toEqual([`project-${project}`, `project-${project}`]);
  expect(deployment).not.toHaveProperty('locks');
});

test('a refusal names the lock and its holder, and is in the audit log', async () => {
  const { lock, shop, migrate } = nextDatabase();
  const { deployment } = await server.api.claim(migrate, { version: 'v1' });
  const refusal = await new Shiplock({ url: server.api.url, token: ADMIN_TOKEN }).publish(
    shop,
    'production',
    { version: 'v1' },
  );
  expect(refusal).toMatchObject({
    inProgress: true,
    lock,
    sameVersion: false,
    deployment: { id: deployment.id },
  });
  expect((await server.api.audit(shop)).at(-1).data).toEqual({ code: 'publish_in_progress', lock });
});

test('nothing tells a caller about a holder outside its scope', async () => {
  const { lock, shop, migrate } = nextDatabase();
  const tenant = await server.api.withToken('deployer', { projects: [shop] });
  const { deployment } = await server.api.claim(migrate, {
    version: 'secret-version',
    actor: 'secret-actor',
  });
  const refusal = await tenant.publish(shop);
  expect(refusal).toMatchObject({ status: 409, body: { code: 'publish_in_progress', lock } });
  await tenant.claim(shop, QUEUE);
  const locks = bodyOf(await tenant.get('/v1/locks'));
  expect(locks.items).toMatchObject([
    { name: lock, holders: [{ mode: 'exclusive', project: null }], waiters: [{ project: shop }] },
  ]);
  const everything = JSON.stringify([refusal.body, locks, await tenant.audit('*')]);
  for (const secret of [migrate, deployment.id, 'secret-']) expect(everything).not.toContain(secret);
});

test('a repeated request takes no second ticket', async () => {
  const { lock, migrate } = nextDatabase();
  const twins = await Promise.all([1, 2].map(() => server.api.claim(migrate, { key: 'once' })));
  expect(twins[1].claimToken).toBe(twins[0].claimToken);
  expect((await lockNamed(server.api, lock)).holders).toHaveLength(1);
});

test('a failed migration keeps the lock for its repair, until the hold is released', async () => {
  const { lock, shop, blog, migrate } = nextDatabase();
  const migration = await server.api.claim(migrate);
  const waiter = await server.api.claim(shop, QUEUE);
  await server.api.complete(migration, 'failed');
  expect((await server.api.publish(blog, { override: 'urgent' })).body.detail).toMatch(/hold keeps the lock/);
  await server.api.deploy(migrate, { override: 'repair' });
  expect(await lockNamed(server.api, lock)).toMatchObject({
    holders: [{ status: 'kept' }],
    waiters: [{ project: shop }],
  });
  await server.api.forceRelease(migration);
  await untilRunning(server.api, waiter);
});

test('a waiter gives up its place during a freeze', async () => {
  const { shop, blog, migrate } = nextDatabase();
  await server.api.claim(shop);
  await server.api.claim(migrate, QUEUE);
  const behind = await server.api.claim(blog, QUEUE);
  bodyOf(await server.api.send('PUT', `/v1/freezes/${migrate}`, { project: migrate, reason: 'not today' }));
  await untilRunning(server.api, behind);
});

test('a deployment that is running when its policy is set counts as a holder', async () => {
  const database = newDatabase();
  const { lock, shop, migrate } = database;
  const migration = await server.api.claim(migrate);
  await protect(server.api, database);
  expect((await server.api.publish(shop)).body).toMatchObject({
    lock,
    deploymentId: migration.deployment.id,
  });
  const waiter = await server.api.claim(shop, QUEUE);
  await server.api.complete(migration);
  await untilRunning(server.api, waiter);
});

test('metrics count holders and waiters', async () => {
  const { shop, migrate } = nextDatabase();
  const read = async (name: string) =>
    Number(new RegExp(`^shiplock_${name} (.*)`, 'm').exec((await server.api.get('/metrics')).body)![1]);
  const before = await read('lock_waiters');
  await server.api.claim(migrate);
  await server.api.claim(shop, QUEUE);
  server.clock.advance(20);
  expect(await read('lock_waiters')).toBe(before + 1);
  expect(await read('longest_lock_wait_seconds')).toBe(20);
});

test('a silent holder loses its lock with no one asking', async () => {
  const { lock, migrate } = nextDatabase();
  await server.api.claim(migrate, { leaseSeconds: 10 });
  server.clock.advance(10);
  await untilFree(server.api, lock);
  await until(async () => (await server.api.audit(migrate)).at(-1).type === 'LocksReleased');
});
