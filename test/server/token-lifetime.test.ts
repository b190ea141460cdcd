import { newProject } from '../support/api.js';
import { useReplicas } from '../support/replica.js';

const cluster = useReplicas();
const { clock } = cluster;
let api, project, name, shortLived;

beforeEach(async () => {
  api = cluster.api;
  project = newProject();
  name = newProject('ci');
  shortLived = await api.withToken('deployer', { name, expiresAt: clock.iso(60) });
});

describe('a token that has expired', () => {
  test('finishes a deployment that it requested, and does nothing else', async () => {
    const claim = await shortLived.claim(project, { version: 'v1' });
    clock.advance(60);
    expect((await shortLived.heartbeat(claim)).status).toBe(200);
    const others = [shortLived.publish(project), shortLived.cancel(claim), shortLived.get('/v1/audit')];
    expect((await Promise.all(others)).map(({ status }) => status)).toEqual([401, 401, 401]);
    expect((await shortLived.complete(claim)).body.deployment.status).toBe('succeeded');
  });

  test('finishes a deployment that it started as an orchestrator', async () => {
    const claim = (await shortLived.start(await api.claim(project, { runBy: 'orchestrator' }))).body;
    clock.advance(60);
    expect((await shortLived.complete(claim)).status).toBe(200);
  });

  test("learns nothing without the claim token, or from another's deployment", async () => {
    const [own, other] = [
      await shortLived.claim(project),
      await api.claim(project, { environment: 'staging' }),
    ];
    clock.advance(60);
    const unknown = { ...own, deployment: { project, id: 'dep_none' } };
    for (const claim of [{ ...own, claimToken: 'wrong' }, other, unknown]) {
      const { status, body } = await shortLived.complete(claim);
      expect([status, body.deployment]).toEqual([401, undefined]);
    }
    expect((await api.deployment(other)).status).toBe('running');
  });
});

test('a token that is revoked is refused at once', async () => {
  const claim = await shortLived.claim(project);
  await api.send('DELETE', `/v1/tokens/${name}`);
  expect((await shortLived.heartbeat(claim)).status).toBe(401);
});

test('a retry with a new token of the same principal is a repeat, with the same claim token', async () => {
  const first = await shortLived.claim(project, { key: 'job-1' });
  await api.send('DELETE', `/v1/tokens/${name}`);
  const renewed = await api.withToken('deployer', { name });
  expect(await renewed.claim(project, { key: 'job-1' })).toMatchObject({
    claimToken: first.claimToken,
    deployment: { id: first.deployment.id },
  });
  expect((await api.publish(project, { key: 'job-1' })).body.code).toBe('publish_in_progress');
});
