import { bodyOf, deploymentPath } from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { newSite, PUBLIC_URL, startReceiver } from './test-receiver.js';

const cleanUp = useCleanUp();

test('by default, approvers are called with a link, and hear of a refusal and of an override', async () => {
  const site = await newSite(cleanUp);
  const CHAT = await startReceiver(cleanUp);
  const { api } = await site.startWith({ CHAT }, [{ urlEnv: 'CHAT', projects: ['shop'] }]);
  const policy = {
    project: 'shop',
    environment: 'production',
    approvals: { count: 1, from: ['team:release'] },
  };
  bodyOf(await api.send('PUT', '/v1/policies/prod', policy));
  const token = { name: 'ana', role: 'deployer', person: 'ana', teams: ['release'] };
  const ana = api.as(bodyOf(await api.send('POST', '/v1/tokens', token)).token);
  const texts = async (count: number) =>
    (await CHAT.read(count)).map(({ payload }) => payload.text.replaceAll('\u200B', ''));

  const { deployment } = await api.claim('shop', { version: 'v1', actor: 'bo' });
  expect(await texts(1)).toEqual([
    'Deploy `v1` of `shop` in `production` by `bo` via token `admin` waits for 1 approval from `team:release` ' +
      `(policy \`prod\`). <${PUBLIC_URL}/projects/shop?deployment=${deployment.id}|Open in Shiplock>`,
  ]);

  bodyOf(await ana.send('POST', `${deploymentPath(deployment)}/decline`, { reason: 'not today' }));
  await api.claim('shop', { version: 'v2', override: 'hotfix' });
  expect((await texts(3)).slice(1)).toEqual([
    expect.stringMatching(/^Deploy `v1` .* was cancelled: `ana declined it: not today`\./),
    expect.stringMatching(
      /^Deploy `v2` .* by `admin` skips the rule `approvals` of the policy `prod`, .*`hotfix`/,
    ),
  ]);
});

test("by default, an environment's channel hears that a failed migration there keeps its lock", async () => {
  const site = await newSite(cleanUp);
  const CHAT = await startReceiver(cleanUp);
  const endpoint = { urlEnv: 'CHAT', projects: ['schema'], environments: ['production'] };
  const ofPolicies = { urlEnv: 'CHAT', environments: ['production'], events: ['PolicySet'] };
  const { api } = await site.startWith({ CHAT }, [endpoint, ofPolicies]);
  const policy = { holdOnFailure: true, locks: { database: 'shared' } };
  bodyOf(await api.send('PUT', '/v1/policies/migrations', policy));
  // A policy names an environment too, but is not for an endpoint with a scope.
  bodyOf(await api.send('PUT', '/v1/policies/production', { ...policy, environment: 'production' }));

  for (const [project, environment] of [
    ['schema', 'staging'],
    ['other', 'production'],
    ['schema', 'production'],
  ] as const)
    bodyOf(await api.complete(await api.claim(project, { kind: 'task', environment }), 'failed'));
  const [failed, kept] = (await CHAT.read(2)).map(({ payload }) => payload);
  expect([failed.type, kept.type]).toEqual(['DeploymentFailed', 'LocksKept']);
  expect(kept.text).toMatch(/^`schema` in `production` is on hold, and keeps .*database/);
});
