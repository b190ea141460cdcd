import { bodyOf, newProject } from '../support/api.js';
import { describeWithPostgres } from '../support/database.js';
import { useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';
import { putPolicy } from './calls.js';

describeWithPostgres('on two replicas', () => {
  const cluster = useReplicas({ count: 2 });

  test('a policy holds on the other as soon as it is acknowledged, even for what already waits', async () => {
    const [project, other] = [newProject(), cluster.via(1)];
    const holder = await other.claim(project);
    const waiter = await other.claim(project, { onConflict: 'queue' });
    const claimed = await other.claim(project, { environment: 'eu', runBy: 'orchestrator' });
    // This leaves the other replica with a copy that it trusts.
    bodyOf(await other.get('/v1/policies'));
    bodyOf(await putPolicy(cluster.api, project, { project, approvals: {} }));

    const [request, , start] = await Promise.all([
      other.publish(project, { environment: 'us' }),
      other.complete(holder),
      other.start(claimed),
    ]);
    expect(request.body.deployment.waitingFor).toBe('approval');
    expect(start.body).toMatchObject({ code: 'claim_lost', deployment: { denial: { rule: 'approvals' } } });
    expect(await other.deployment(waiter)).toMatchObject({
      status: 'cancelled',
      denial: { policy: project },
    });
  });

  test('a request that no one touches goes on when its policy is removed, and else expires', async () => {
    const [freed, forgotten] = [newProject('waits'), newProject('waits')];
    await Promise.all(
      [freed, forgotten].map((project) => putPolicy(cluster.api, project, { project, approvals: {} })),
    );
    const ask = (project: string) => cluster.via(1).claim(project, { runBy: 'orchestrator' });
    const [first, second] = [await ask(freed), await ask(forgotten)];

    bodyOf(await cluster.api.send('DELETE', `/v1/policies/${freed}`));
    await until(async () => (await cluster.api.deployment(first)).status === 'claimed');
    expect((await cluster.api.deployment(second)).waitingFor).toBe('approval');

    await cluster.restart(1);
    cluster.clock.advance(24 * 3600);
    await until(async () => (await cluster.via(1).deployment(second)).approval.state === 'expired');
  });
});
