import { useCleanUp } from '../support/clean-up.js';
import { describeWithPostgres } from '../support/database.js';
import { until } from '../support/until.js';
import { newSite, startReceiver, webhooksTo } from './test-receiver.js';

const cleanUp = useCleanUp();
const NOISE = ['n1', 'n2', 'n3', 'n4', 'n5', 'n6', 'n7'];

describeWithPostgres("one project's messages that fail", () => {
  async function start(status: number) {
    const site = await newSite(cleanUp);
    const accepted: string[] = [];
    const receiver = await startReceiver(cleanUp, ({ payload: { deployment } }) =>
      deployment.project === 'noisy' ? status : (accepted.push(deployment.version), 200),
    );
    const { api } = await site.start(webhooksTo(receiver));
    for (const version of NOISE) await api.deploy('noisy', { version });
    return { site, receiver, api, accepted };
  }

  test('with 413 make no other wait', async () => {
    const { receiver, api } = await start(413);
    await api.deploy('shop', { version: 'v1' });
    await receiver.read(8);
    expect(receiver.versions()).toEqual([...NOISE, 'v1']);
  });

  test('with 500 are overtaken after three attempts at the first, and are still delivered', async () => {
    const { site, receiver, api, accepted } = await start(500);
    await api.deploy('shop', { version: 'v1' });
    await site.hurry(() => receiver.received.length >= 3, 0.2);
    await until(() => accepted.length === 1);
    // From here on the clock stands still, so any pause would be for good.
    await api.deploy('noisy', { version: 'n8' });
    await api.deploy('shop', { version: 'v2' });
    await until(() => accepted.length === 2);

    receiver.answer = ({ payload }) => (accepted.push(payload.deployment.version), 200);
    await site.hurry(() => accepted.length >= 10);
    expect(accepted.sort()).toEqual([...NOISE, 'n8', 'v1', 'v2']);
  });
});
