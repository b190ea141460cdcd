import { isPlaceholder } from '../../src/store/erased-events.js';
import { readWholeLog } from '../../src/store/whole-log.js';
import { newSite, startReceiver, webhooksTo } from '../delivery/test-receiver.js';
import { bodyOf } from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { until } from '../support/until.js';
import { erase, storageOf } from './site.js';

const cleanUp = useCleanUp();

test('a webhook that was not delivered before the erasure is never sent', async () => {
  const site = await newSite(cleanUp);
  const receiver = await startReceiver(cleanUp);
  const replica = await site.start(webhooksTo(receiver));
  const retries = () => storageOf(replica).database.query('select from shiplock.webhook_retries');
  const aboutShop = () => receiver.received.filter(({ payload }) => payload.data.project === 'shop').length;
  receiver.answer = ({ payload }) => (payload.data.project === 'shop' ? 400 : 200);
  await replica.api.deploy('shop');
  await until(async () => (await retries()).length === 1);
  bodyOf(await erase(replica.api, 'shop'));
  const sent = aboutShop();
  site.clock.advance(3600);
  await replica.api.deploy('blog');
  await until(async () => (await retries()).length === 0);
  expect(aboutShop()).toBe(sent);
});

test('a backup that began before an erasure reads on to the event that records it', async () => {
  const replica = await (await newSite(cleanUp)).start();
  const { store } = storageOf(replica);
  await replica.api.deploy('shop');
  const headBefore = await store.head();
  await until(async () => bodyOf(await erase(replica.api, 'shop')).finished);
  const heads = [headBefore];
  const begunEarlier = Object.create(store, { head: { value: async () => heads.pop() ?? store.head() } });

  const events = [];
  for await (const page of readWholeLog(begunEarlier)) events.push(...page);
  expect(events.map((event) => (isPlaceholder(event) ? '-' : event.type))).toEqual([
    '-',
    '-',
    '-',
    'ProjectErased',
  ]);
});
