import { join } from 'node:path';
import { rebuildViews } from '../../projections/rebuild.js';
import { REHEARSAL_PREFIX } from '../../src/contract/index.js';
import { restoreBackup } from '../../src/store/backup/restore-backup.js';
import { writeBackup } from '../../src/store/backup/write-backup.js';
import { openStorage } from '../../src/store/open-storage.js';
import { NO_LOG } from '../../src/wording/logs.js';
import { useCleanUp } from '../support/clean-up.js';
import { describeWithPostgres, runSql } from '../support/database.js';
import { until } from '../support/until.js';
import { newSite, startReceiver, webhooksTo } from './test-receiver.js';

const cleanUp = useCleanUp();

test('a receiver gets signed endings, and nothing of losers or rehearsals', async () => {
  const site = await newSite(cleanUp);
  const receiver = await startReceiver(cleanUp);
  const { api } = await site.start(webhooksTo(receiver));
  await api.deploy(`${REHEARSAL_PREFIX}shop`);
  const claim = await api.claim('shop', { version: 'v1', actor: 'ci' });
  await api.heartbeat(claim);
  await api.publish('shop');
  await api.claim('shop', { onConflict: 'latest' });
  await api.claim('shop', { onConflict: 'latest', version: 'v2', leaseSeconds: 10 });
  site.clock.advance(10);
  await receiver.read(1);
  await api.complete(claim, 'failed', { error: 'exit code 1' });

  const [waiter, failed] = await receiver.read(2);
  expect(waiter!.payload.text).toBe(
    'Deploy `v2` of `shop` in `production` left the queue: its caller went silent while waiting. Nothing was deployed.',
  );
  expect(failed!.isSigned).toBe(true);
  expect(Number(failed!.headers['webhook-timestamp'])).toBeCloseTo(Date.now() / 1000, -3);
  expect(failed!.payload).toEqual({
    type: 'DeploymentFailed',
    timestamp: site.clock.iso(),
    text: `Deploy \`v1\` of \`shop\` in \`production\` by \`ci\` via token \`admin\` failed: \`exit code 1\`. ${NO_LOG}`,
    link: null,
    data: (await api.audit('shop')).at(-1),
    deployment: await api.deployment(claim),
  });
});

describeWithPostgres('webhooks', () => {
  test('go on in order after a restart and a rebuild, with the same id and no history', async () => {
    const site = await newSite(cleanUp);
    const receiver = await startReceiver(cleanUp);
    const unconfigured = await site.start();
    await unconfigured.api.deploy('shop', { version: 'history' });
    site.clock.advance(1);
    const first = await site.start(webhooksTo(receiver));
    await first.api.deploy('shop', { version: 'v1' });
    await receiver.read(1);
    receiver.answer = () => 503;
    await first.api.deploy('shop', { version: 'v2' });
    await receiver.read(2);
    await first.stop();

    await unconfigured.api.deploy('shop', { version: 'v3' });
    const storage = await openStorage(site.storage);
    await rebuildViews(storage).finally(() => storage.close());
    receiver.answer = () => 200;
    await site.start(webhooksTo(receiver));

    const ids = (await receiver.read(4)).map(({ id }) => id);
    expect(receiver.versions()).toEqual(['v1', 'v2', 'v2', 'v3']);
    expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 1, 1, 3]);
  });

  test('are not sent for a backup that is restored after the URL was configured', async () => {
    const [old, site] = [await newSite(cleanUp), await newSite(cleanUp)];
    await (await old.start()).api.deploy('shop', { version: 'history' });
    const backup = join(old.storage.dataDir, 'backup');
    const storage = await openStorage(old.storage);
    await writeBackup(storage, backup).finally(() => storage.close());

    const receiver = await startReceiver(cleanUp);
    site.clock.advance(1);
    await (await site.start(webhooksTo(receiver))).stop();
    await restoreBackup(site.storage, backup);
    const { api } = await site.start(webhooksTo(receiver));
    await receiver.read(1);
    site.clock.advance(301);
    await api.deploy('shop', { version: 'new' });
    expect((await receiver.read(2)).map(({ payload }) => payload)).toMatchObject([
      { type: 'RecoveryStarted' },
      { deployment: { version: 'new' } },
    ]);
  });

  test('are sent by another replica when the lease of a dead one expires', async () => {
    const site = await newSite(cleanUp);
    const receiver = await startReceiver(cleanUp);
    const { api } = await site.start(webhooksTo(receiver));
    const sql = (text: string) => runSql(site.storage.databaseUrl!, text);
    await api.deploy('shop', { version: 'v1' });
    await receiver.read(1);
    await (await site.start(webhooksTo(receiver))).api.deploy('shop', { version: 'v2' });
    const [dead] = await sql(
      `update shiplock.senders set sender = gen_random_uuid(), until = now() + '1 s' returning sender`,
    );
    await until(async () => (await sql('select sender from shiplock.senders'))[0].sender !== dead.sender);
    await api.deploy('shop', { version: 'v3' });
    await until(() => receiver.versions().includes('v3'));
  });
});
