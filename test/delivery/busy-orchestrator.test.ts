import { bodyOf } from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { describeWithPostgres } from '../support/database.js';
import { until } from '../support/until.js';
import { dispatchTo, newSite, startReceiver } from './test-receiver.js';

const cleanUp = useCleanUp();

describeWithPostgres('a claim that the orchestrator has not started within its lease', () => {
  async function waitBehindRunningDeploy(status: number) {
    const site = await newSite(cleanUp);
    const orchestrator = await startReceiver(cleanUp, () => status);
    const { api } = await site.start(dispatchTo(orchestrator));
    bodyOf(await api.start(await api.claim('first', { runBy: 'orchestrator', leaseSeconds: 3600 })));
    await api.environment('first');
    const claim = await api.claim('second', { runBy: 'orchestrator', leaseSeconds: 10 });
    await until(() => orchestrator.received.some(({ payload }) => payload.deployment.project === 'second'));
    return { api, claim, clock: site.clock };
  }

  test.each([202, 429])('is kept while it answers %i and has work running', async (status) => {
    const { api, claim, clock } = await waitBehindRunningDeploy(status);
    await until(async () => (await api.environment('second')).workers === 'busy');
    clock.advance(20);
    expect((await api.publish('second')).body.code).toBe('publish_in_progress');
    expect((await api.start(claim)).status).toBe(200);
  });

  test('is abandoned while it answers with errors', async () => {
    const { api, claim, clock } = await waitBehindRunningDeploy(500);
    clock.advance(20);
    await until(async () => (await api.deployment(claim)).reason === 'never_started');
  });
});
