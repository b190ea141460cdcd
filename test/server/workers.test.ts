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

const announce = (as, body) => as.send('POST', '/v1/workers', { holder: 'worker', project, ...body });
const workersOf = async (environment?) => (await api.environment(project, environment)).workers;

test('an environment shows whether a worker covers it, until that falls silent', async () => {
  expect(await workersOf()).toBe('none');
  await announce(api, { busy: false, environment: 'prod*' });
  expect([await workersOf(), await workersOf('staging')]).toEqual(['ready', 'none']);
  await announce(api, { busy: true, environment: 'prod*' });
  expect(await workersOf()).toBe('busy');
  clock.advance(15);
  expect(await workersOf()).toBe('none');
});

test('a worker covers nothing outside the scope of its token', async () => {
  await announce(await api.withToken('deployer', { environments: ['staging'] }), { busy: true });
  expect([await workersOf(), await workersOf('staging')]).toEqual(['none', 'busy']);
});

test('a claim outlasts its start timeout while a worker is busy, and not once that is gone', async () => {
  const claim = await api.claim(project, { runBy: 'orchestrator', leaseSeconds: 10 });
  await announce(api, { busy: true });
  clock.advance(10);
  await until(async () => (await api.deployment(claim)).expiresAt === clock.iso(10));
  expect(await api.deployment(claim)).toMatchObject({
    status: 'claimed',
    waitingFor: 'worker',
    workers: 'busy',
  });
  expect((await api.publish(project)).body.detail).toContain('a busy worker');

  clock.advance(10);
  await until(async () => (await api.deployment(claim)).reason === 'never_started');
  expect(await violationsIn(cluster.storeOf())).toEqual([]);
});
