// A principal that comes from a JWT can have several scopes, any name, and a life of one job.
import { Database } from '../../src/database/database.js';
import { bodyOf } from '../support/api.js';
import { useProvider } from '../support/oidc-provider.js';
import { useReplicas } from '../support/replica.js';
import { config, newJob } from './support.js';

const { provider, variables } = useProvider(config);
const cluster = useReplicas({ variables });
provider.now = () => cluster.clock.now();

const job = async (claims: object) => cluster.api.as(await provider.jwt(claims));
const freezePath = (name: string) => `/v1/freezes/${encodeURIComponent(name)}`;

test("a job with another scope cannot lift or replace its repository's freeze", async () => {
  const { project, claims } = newJob();
  const [production, preview] = [
    await job(claims),
    await job({ ...claims, event_name: 'deployment', environment: 'preview' }),
  ];
  const freeze = (api, environment) =>
    api.send('PUT', freezePath('incident'), { reason: 'outage', project, environment });
  expect(bodyOf(await freeze(production, 'production')).freeze.name).toBe(`github:${project}/incident`);
  expect((await freeze(preview, 'preview')).status).toBe(403);
  expect((await preview.send('DELETE', freezePath('incident'))).status).toBe(403);
  expect((await production.send('DELETE', freezePath('incident'))).status).toBe(200);
});

test('an admin can lift the freeze of a subject whose name no token could have', async () => {
  const { project, claims } = newJob();
  const subject = await job({ ...claims, aud: 'free-form', sub: `Auth0|o'brien ${'x'.repeat(200)}` });
  const { freeze } = bodyOf(await subject.send('PUT', freezePath('incident'), { reason: 'outage', project }));
  expect((await cluster.api.send('DELETE', freezePath(freeze.name))).status).toBe(200);
});

test('a look-alike letter does not make one subject another, and an unusable subject is refused', async () => {
  const whoami = async (sub) => (await job(newJob({ aud: 'free-form', sub }).claims)).get('/v1/whoami');
  expect((await whoami('Kim')).body.name).toBe('other:kim');
  expect((await whoami('\u212Aim')).body.name).toBe('other:\u212Aim');
  for (const sub of ['a\nb', ' kim', 'x'.repeat(300)]) expect((await whoami(sub)).status).toBe(403);
});

test('the workers of jobs that have ended leave no rows', async () => {
  const announce = async () =>
    bodyOf(await (await job(newJob().claims)).send('POST', '/v1/workers', { holder: 'job', busy: false }));
  await announce();
  await announce();
  cluster.clock.advance(2 * 3600);
  await announce();
  expect(await cluster.replicas[0].app.get(Database).query('select from shiplock.workers')).toHaveLength(1);
});
