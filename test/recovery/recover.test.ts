import { cpSync } from 'node:fs';
import { Shiplock } from '../../src/client/index.js';
import { startReceiver, webhooksTo } from '../delivery/test-receiver.js';
import { ADMIN_TOKEN } from '../support/api.js';
import { describeWithPostgres } from '../support/database.js';
import { runShiplock, serverVariables } from '../support/process.js';
import { until } from '../support/until.js';
import { firstDecision, PAUSE_SECONDS, recoveries, useSite } from './site.js';

const site = useSite();

test('an operator recovers a copy of embedded files before the server starts, and a running one through it', async () => {
  const [original, copy] = [
    await site.newStorage({ embedded: true }),
    await site.newStorage({ embedded: true, firstStart: true }),
  ];
  const first = await site.start(original);
  await first.api.deploy('shop', { version: 'v1' });
  await first.stop();
  cpSync(original.dataDir, copy.dataDir, { recursive: true });

  expect(
    await runShiplock(['recover', '--reason', 'last night’s disk'], serverVariables(copy)),
  ).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('A recovery is due in embedded PostgreSQL'),
  });
  const { api, url } = await site.start(copy);
  expect((await api.publish('shop')).body).toMatchObject({
    code: 'environment_frozen',
    freeze: { recovery: 'operator', reason: expect.stringContaining('last night’s disk') },
  });

  const variables = { ...serverVariables(copy), SHIPLOCK_URL: url, SHIPLOCK_TOKEN: ADMIN_TOKEN };
  expect((await runShiplock(['recover'], variables)).stdout).toMatch(
    /A recovery has started.*token that was revoked/,
  );
  expect(await recoveries(api)).toEqual(['operator', 'operator']);
  expect((await runShiplock(['status', 'shop'], variables)).stdout).toContain(
    'no default, since the store may have lost',
  );

  // The server that has the files is the one to ask, though the shell points at another.
  const other = await site.start(original);
  const ofCopy = { ...variables, SHIPLOCK_PORT: new URL(url).port, SHIPLOCK_URL: other.url };
  expect((await runShiplock(['recover'], ofCopy)).code).toBe(0);
  expect([(await recoveries(api)).length, await recoveries(other.api)]).toEqual([3, []]);
}, 90_000);

describeWithPostgres('a recovery on a serving system', () => {
  test('holds on every replica from the moment that the command ends', async () => {
    const storage = await site.newStorage();
    const replicas = [await site.start(storage), await site.start(storage)];
    const holder = await replicas[0].api.claim('blog');
    for (const { api } of replicas) await api.deploy('shop');

    expect((await runShiplock(['recover'], serverVariables(storage))).code).toBe(0);
    const answers = await Promise.all(replicas.map(({ api }) => api.publish('shop', { override: 'urgent' })));
    expect(answers.map(({ status }) => status)).toEqual([423, 423]);
    expect((await replicas[1].api.heartbeat(holder)).status).toBe(200);
    expect(await recoveries(replicas[0].api)).toEqual(['operator']);
    expect(site.warnings('a recovery has started')).toHaveLength(1);
  });

  test('is announced by a default webhook and a metric', async () => {
    const receiver = await startReceiver(site.cleanUp);
    const { api, url } = await site.start(await site.newStorage(), webhooksTo(receiver));
    const metric = async () => /^shiplock_last_recovery\w+ (.*)/m.exec((await api.get('/metrics')).body)[1];
    expect(await metric()).toBe('0');

    const recovery = await new Shiplock({ url, token: ADMIN_TOKEN }).recover('the volume was rolled back');
    expect(recovery).toMatchObject({
      cause: 'operator',
      startedAt: site.clock.iso(),
      pauseSeconds: PAUSE_SECONDS,
    });
    expect(await metric()).toBe(`${site.clock.now() / 1000}`);
    const [{ payload }] = await receiver.read(1);
    expect(payload).toMatchObject({ type: 'RecoveryStarted', data: { principal: 'admin' } });
    expect(payload.text).toMatch(/the volume was rolled back.*token that was revoked/);
  });

  test('lets an admin end the pause within their scope, and nowhere else', async () => {
    const { api, url } = await site.start(await site.newStorage());
    const { token } = await api.withToken('admin', { projects: ['shop'] });
    const endPause = (...args) =>
      runShiplock(['end-pause', '--reason', 'nothing runs', ...args], {
        SHIPLOCK_URL: url,
        SHIPLOCK_TOKEN: token,
      });
    await api.deploy('shop');
    expect((await endPause('-p', 'shop')).stderr).toContain('There has been no recovery');
    const { recovery } = (await api.send('POST', '/v1/recovery', { reason: 'a copy' })).body;

    expect((await endPause()).stderr).toContain('is limited to the projects shop');
    const [freezes, mistyped] = await Promise.all([
      runShiplock(['freezes'], { SHIPLOCK_URL: url, SHIPLOCK_TOKEN: token }),
      endPause('-p', 'shop', '-e', 'prod'),
    ]);
    expect(freezes.stderr).toContain('A recovery has paused deploys until');
    expect(mistyped).toMatchObject({ code: 66, stderr: expect.stringContaining('No pause was ended') });
    expect((await endPause('-p', 'shop', '-e', 'production')).code).toBe(0);
    expect((await firstDecision(api, 'shop')).body.deployment.fence).toBe(recovery.fenceFloor);
    expect((await api.publish('shop', { environment: 'staging' })).status).toBe(423);
    expect((await api.publish('blog')).status).toBe(423);
  });

  test('cancels unstarted orchestrator work even if no request comes', async () => {
    const storage = await site.newStorage();
    const receiver = await startReceiver(site.cleanUp);
    const { api } = await site.start(storage, webhooksTo(receiver));
    await api.claim('shop', { runBy: 'orchestrator' });

    await runShiplock(['recover'], serverVariables(storage));
    await until(() => receiver.received.some(({ payload }) => payload.type === 'DeploymentCancelled'));
    expect(receiver.received.map(({ payload }) => payload.type)).toEqual([
      'RecoveryStarted',
      'DeploymentCancelled',
    ]);
  });

  test('is refused for a store with no events, which is most likely the wrong one', async () => {
    const refused = await runShiplock(['recover'], serverVariables(await site.newStorage()));
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('holds no events') });
  });
});
