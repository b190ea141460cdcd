import { useCleanUp } from '../support/clean-up.js';
import { describeWithPostgres, runSql } from '../support/database.js';
import { until } from '../support/until.js';
import { newSite, startReceiver, webhooksTo } from './test-receiver.js';

const DAY = 86_400;
const cleanUp = useCleanUp();

describeWithPostgres('webhooks, when the clock is stepped', () => {
  test('are sent though their events seem older than the URL', async () => {
    const [site, receiver] = [await newSite(cleanUp), await startReceiver(cleanUp)];
    const { api } = await site.start(webhooksTo(receiver));
    site.clock.step(-DAY);
    await api.deploy('shop', { version: 'v1' });
    await receiver.read(1);
    expect(receiver.versions()).toEqual(['v1']);
  });

  test.each([4 * DAY, -4 * DAY])('are tried again on time after a step of %i s', async (seconds) => {
    const site = await newSite(cleanUp);
    let status = 400;
    const receiver = await startReceiver(cleanUp, () => status);
    await (await site.start(webhooksTo(receiver))).api.deploy('shop', { version: 'v1' });
    const retries = () => runSql(site.storage.databaseUrl!, 'select from shiplock.webhook_retries');
    await until(async () => (await retries()).length === 1);
    status = 200;
    site.clock.step(seconds);
    site.clock.advance(60);
    await until(async () => (await retries()).length === 0);
    expect(receiver.versions()).toEqual(['v1', 'v1']);
  });

  test('do not wait for a dead replica whose lease seems to last a day', async () => {
    const [site, receiver] = [await newSite(cleanUp), await startReceiver(cleanUp)];
    await site.start(webhooksTo(receiver));
    const sql = (text: string) => runSql(site.storage.databaseUrl!, text);
    const takeLease = `update shiplock.senders set sender = gen_random_uuid(), until = now() + '1 day' returning sender`;
    const dead = await until(async () => (await sql(takeLease))[0]);
    await until(async () => (await sql('select sender from shiplock.senders'))[0].sender !== dead.sender);
  });
});
