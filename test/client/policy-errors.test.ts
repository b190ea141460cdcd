import { exitCodeOf } from '../../src/cli/exit.js';
import { ApprovalError, PolicyDeniedError, Shiplock } from '../../src/client/index.js';
import { setPolicies, review } from '../policies/calls.js';
import { ADMIN_TOKEN, type Api, newProject } from '../support/api.js';
import { useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';

const server = useReplicas();
let ana: Api;

beforeAll(async () => {
  ana = await server.api.withToken('deployer', { person: 'ana' });
  await setPolicies(server.api, { name: 'reviewed', project: 'reviewed-*', approvals: {} });
});

/** A `withClaim` that has been accepted, and what it ends with. */
async function waiting(project: string, body = {}) {
  let claim;
  const ending = new Shiplock({ url: server.api.url, token: ADMIN_TOKEN })
    .withClaim(project, 'production', body, () => 'ran', { onUpdate: (update) => (claim = update) })
    .catch((error) => error);
  return { claim: await until(() => claim), ending };
}

test('the work runs once a person has approved', async () => {
  const { claim, ending } = await waiting(newProject('reviewed'));
  expect(claim.deployment.waitingFor).toBe('approval');
  await review(ana, 'approve', claim);
  expect(await ending).toMatchObject({ outcome: 'succeeded', value: 'ran' });
});

test('a decline and an expiry are errors of their own', async () => {
  const declined = await waiting(newProject('reviewed'));
  await review(ana, 'decline', declined.claim, { reason: 'not today' });
  expect(await declined.ending).toBeInstanceOf(ApprovalError);
  expect(await declined.ending).toMatchObject({
    code: 'approval_declined',
    deployment: { startedAt: null, approval: { declinedBy: { person: 'ana', reason: 'not today' } } },
  });

  const { claim, ending } = await waiting(newProject('reviewed'), { leaseSeconds: 3600 });
  for (let halfHours = 0; halfHours < 48; halfHours++) {
    server.clock.advance(1800);
    await server.api.heartbeat(claim);
  }
  expect([(await ending).code, exitCodeOf(await ending)]).toEqual(['approval_expired', 83]);
});

test("a policy's refusal is the same error on arrival and at the grant", async () => {
  const project = newProject();
  const holder = await server.api.claim(project);
  const { ending } = await waiting(project, { onConflict: 'queue' });
  await setPolicies(server.api, { name: 'ordered', project, requireSequence: true });
  await server.api.complete(holder);
  const shiplock = new Shiplock({ url: server.api.url, token: ADMIN_TOKEN });
  for (const error of [
    await ending,
    await shiplock.publish(project, 'production').catch((thrown) => thrown),
  ]) {
    expect(error).toBeInstanceOf(PolicyDeniedError);
    expect(error).toMatchObject({
      code: 'policy_denied',
      denial: { policy: 'ordered', rule: 'requireSequence' },
    });
  }
});
