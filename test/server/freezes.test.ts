import { newProject } from '../support/api.js';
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
    expect((await api.heartbeat(waiter)).body).toMatchObject({
      granted: false,
      deployment: { waitingFor: 'freeze' },
    });
    expect((await api.deployment(waiter)).waitingFor).toBe('freeze');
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
    ...['BST', 'ist', 'GMT', '+01:00'].map((timeZone) => [
      { weekly: { from: 'fri 16:00', until: 'mon 08:00', timeZone } },
      'weekly.timeZone',
    ]),
    [
      { weekly: { from: 'fri 16:00', until: 'mon 08:00', timeZone: 'UTC' }, until: '2030-01-01T00:00:00Z' },
      'weekly',
    ],
  ])('of %j is refused for its %s', async (body, field) => {
    expect((await freeze('bad', body)).body).toMatchObject({ status: 400, field });
    expect((await api.environment(project)).freezes).toEqual([]);
  });
});

describe("a deployer's freeze", () => {
  let deployer, name;
  const set = (as, freezeName, body = {}) =>
    as.send('PUT', `/v1/freezes/${encodeURIComponent(freezeName)}`, { reason: 'incident', project, ...body });
  const lift = (as, freezeName) => as.send('DELETE', `/v1/freezes/${encodeURIComponent(freezeName)}`);

  beforeEach(async () => {
    name = newProject('ci').padEnd(128, 'x');
    deployer = await api.withToken('deployer', { name, projects: [project] });
  });

  test('is stored under its name, and can be changed and lifted with or without that', async () => {
    expect((await set(deployer, 'stop')).body.freeze).toMatchObject({ name: `${name}/stop`, by: name });
    expect((await api.publish(project)).status).toBe(423);
    await set(deployer, `${name}/stop`, { allowRollbacks: true });
    expect((await api.environment(project)).freezes).toMatchObject([{ allowRollbacks: true }]);
    expect((await lift(deployer, 'stop')).status).toBe(200);
    expect((await api.publish(project)).status).toBe(201);
  });

  test('stays inside its scope, and leaves the freezes of others alone', async () => {
    await freeze('release');
    const other = await api.withToken('deployer');
    await set(deployer, 'stop');
    expect((await set(deployer, 'wide', { project: '*' })).status).toBe(403);
    expect((await lift(deployer, `${project}-release`)).status).toBe(403);
    expect((await lift(other, `${name}/stop`)).status).toBe(403);
    expect((await set(other, `${name}/stop`)).body).toMatchObject({ status: 400, field: 'name' });
    expect((await api.environment(project)).freezes).toHaveLength(2);
  });

  test('can be lifted by an admin whose scope covers it', async () => {
    await set(deployer, 'stop');
    expect((await lift(await api.withToken('admin', { projects: ['other'] }), `${name}/stop`)).status).toBe(
      403,
    );
    expect((await lift(await api.withToken('admin', { projects: [project] }), `${name}/stop`)).status).toBe(
      200,
    );
  });

  test('is one of at most 20 that have not ended', async () => {
    for (let n = 0; n < 20; n++) await set(deployer, `stop-${n}`, { until: clock.iso(60) });
    expect((await set(deployer, 'more')).body.detail).toContain('already has 20 freezes');
    expect((await set(deployer, 'stop-0')).status).toBe(200);
    clock.advance(60);
    expect((await set(deployer, 'more')).status).toBe(200);
  });
});

test('all of the above kept every guarantee', async () => {
  expect(await violationsIn(cluster.storeOf())).toEqual([]);
});
