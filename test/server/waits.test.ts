import { deploymentPath, newProject } from '../support/api.js';
import { describeWithPostgres } from '../support/database.js';
import { useReplicas } from '../support/replica.js';

describe('one replica', () => {
  const cluster = useReplicas();

  test('a wait ends at once for a newer revision, and otherwise gives the deployment as it is', async () => {
    const claim = await cluster.api.claim(newProject());
    const path = deploymentPath(claim.deployment);
    expect((await cluster.api.get(`${path}?wait=60&after=0`)).body.deployment).toEqual(claim.deployment);
    expect((await cluster.api.get(`${path}?wait=1`)).body.deployment).toEqual(claim.deployment);
  });
});

describeWithPostgres('two replicas', () => {
  const cluster = useReplicas({ count: 2 });

  test('a wait on one is ended by a change on the other', async () => {
    const claim = await cluster.api.claim(newProject());
    const waiting = cluster
      .via(1)
      .get(`${deploymentPath(claim.deployment)}?wait=20&after=${claim.deployment.revision}`);
    await cluster.api.heartbeat(claim, 'halfway');
    expect((await waiting).body.deployment.progress).toBe('halfway');
  });
});
