import { CSV_HEADING, csvCells } from '../../src/wording/audit-rows.js';
import { attributionOf, explanationFacts, who } from '../../src/wording/index.js';
import { bodyOf, newProject } from '../support/api.js';
import { AUDIENCE, githubClaims, useProvider } from '../support/oidc-provider.js';
import { useReplicas } from '../support/replica.js';

const { provider, variables } = useProvider(
  (issuer) => `
identity:
  - { name: github, issuer: "${issuer}", audience: "${AUDIENCE}", subjectClaim: repository, actorClaim: actor,
      grants: [{ when: { repository_owner_id: '4242' }, role: deployer }] }`,
);
const server = useReplicas({ variables });

test('a verified actor is shown as such, on the events of other principals too', async () => {
  provider.now = () => server.clock.now();
  const [job, project] = [server.api.as(await provider.jwt(githubClaims())), newProject()];
  await server.api.start(await job.claim(project, { actor: 'cto', runBy: 'orchestrator' }));
  const shown = 'Alice-GH (verified by github)';
  expect((await server.api.audit(project)).map((item) => who(attributionOf(item)))).toEqual([
    shown,
    shown,
    shown,
  ]);

  const { body } = await job.publish(project);
  expect(body.detail).toContain(`by ${shown} has been running`);
  const { items } = bodyOf(await server.api.get(`/v1/explanations?requestId=${body.requestId}`));
  expect(explanationFacts(items[0])).toMatchObject({
    Request: expect.stringContaining(`(by ${shown}, token github:acme/shop)`),
    'In the way': expect.stringContaining(shown),
  });
});

describe('an actor that only a token states', () => {
  const project = newProject();
  let refusal: any;

  beforeAll(async () => {
    const { token } = bodyOf(await server.api.send('POST', '/v1/tokens', { name: 'ci', role: 'deployer' }));
    await server.api.start(
      await server.api.as(token).claim(project, { actor: 'cto', runBy: 'orchestrator' }),
    );
    refusal = (await server.api.publish(project, { actor: 'ana (verified by github)' })).body;
  });

  it('comes with that token in a refusal and in its explanation', async () => {
    expect(refusal.detail).toContain('by cto via token ci has been running');
    const { items } = bodyOf(await server.api.get(`/v1/explanations?requestId=${refusal.requestId}`));
    expect(explanationFacts(items[0])).toMatchObject({
      Request: expect.stringContaining('(by "ana (verified by github)" via token admin)'),
      'In the way': expect.stringContaining('(by cto via token ci)'),
    });
  });

  it('keeps that token on an event of another principal, in lists and in CSV', async () => {
    const [started] = await server.api.audit(project, { type: 'DeploymentStarted' });
    expect(started).toMatchObject({ principal: 'admin', actor: 'cto', actorPrincipal: 'ci' });
    expect(who(attributionOf(started))).toBe('cto via token ci');
    expect(csvCells(started, '{}')[CSV_HEADING.indexOf('who')]).toBe('cto via token ci');
  });

  it('cannot be sent as verified', async () => {
    const verified = { provider: 'github', actor: 'cto' };
    expect((await server.api.publish(newProject(), { actor: 'cto', verified })).status).toBe(400);
  });
});
