import { useCleanUp } from '../support/clean-up.js';
import { describeWithPostgres } from '../support/database.js';
import { until } from '../support/until.js';
import { newSite, PUBLIC_URL, SECRET, signatureOf, startReceiver, webhooksTo } from './test-receiver.js';

const cleanUp = useCleanUp();

describeWithPostgres('endpoints in the configuration file', () => {
  test('get what passes their filters, once, and nothing of other projects', async () => {
    const site = await newSite(cleanUp);
    const [PAY, ALL] = [await startReceiver(cleanUp), await startReceiver(cleanUp)];
    const { api } = await site.startWith({ PAY, ALL }, [
      { urlEnv: 'PAY', projects: ['acme/pay*'], environments: ['production'] },
      { urlEnv: 'PAY', projects: ['acme/pay*'], events: ['DeploymentFailed', 'TokenCreated'] },
      { urlEnv: 'ALL', events: ['TokenCreated'] },
    ]);
    const freeze = async (name: string, project: string, reason: string) =>
      expect(
        (await api.send('PUT', `/v1/freezes/${name}`, { project, environment: '*', reason })).status,
      ).toBeLessThan(300);
    await api.deploy('hidden', { version: 'hidden' });
    await api.deploy('acme/payments', { environment: 'staging', version: 'v0' });
    await api.complete(await api.claim('acme/payments', { environment: 'staging', version: 'v1' }), 'failed');
    await api.complete(await api.claim('acme/payments', { version: 'v2' }), 'failed');
    await api.send('POST', '/v1/tokens', { name: 'hidden', role: 'viewer' });
    await freeze('hidden', 'hidden', 'hidden');
    await api.send('DELETE', '/v1/freezes/hidden');
    await freeze('moves', 'acme/*', 'audit');
    await freeze('moves', 'hidden', 'hidden');
    await api.send('DELETE', '/v1/freezes/moves');
    await freeze('ends', '*', 'holiday');
    await api.send('DELETE', '/v1/freezes/ends');

    const payloads = (await PAY.read(6)).map(({ payload }) => payload);
    expect(
      payloads.map(({ type, data, deployment }) => `${type} ${deployment?.version ?? data.data.name}`),
    ).toEqual([
      'DeploymentFailed v1',
      'DeploymentFailed v2',
      'FreezeSet moves',
      'FreezeLifted moves',
      'FreezeSet ends',
      'FreezeLifted ends',
    ]);
    expect(JSON.stringify(payloads)).not.toContain('hidden');
    const link = `${PUBLIC_URL}/projects/acme%2Fpayments?deployment=${payloads[0].deployment.id}`;
    expect(payloads[0]).toMatchObject({ link, text: expect.stringContaining(` <${link}|Open in Shiplock>`) });
    expect(await ALL.read(1)).toMatchObject([{ payload: { type: 'TokenCreated', link: null } }]);
  });

  test('sign with their own secrets, and with both during a rotation', async () => {
    const site = await newSite(cleanUp);
    const [ONE, TWO] = [await startReceiver(cleanUp), await startReceiver(cleanUp, () => 400)];
    const [NEW, OLD] = [1, 2].map((byte) => `whsec_${Buffer.alloc(32, byte).toString('base64')}`) as [
      string,
      string,
    ];
    const entries = [{ urlEnv: 'ONE' }, { urlEnv: 'TWO', secretEnv: ['NEW', 'OLD'] }];
    const { api } = await site.startWith({ ONE, TWO }, entries, { NEW, OLD });
    await api.deploy('shop');
    const [[one], [two]] = [await ONE.read(1), await TWO.read(1)];
    expect(one!.headers['webhook-signature']).toBe(signatureOf(one!, SECRET));
    expect(two!.headers['webhook-signature']).toBe(`${signatureOf(two!, NEW)} ${signatureOf(two!, OLD)}`);

    await until(() => site.logged.join().includes('"receiver":"TWO"'));
    const shown = site.logged.join() + (await api.get('/metrics')).body;
    expect(shown).toContain('shiplock_delivery_failures_total{receiver="TWO"} 1');
    expect(shown).not.toMatch(/private-path|whsec_/);
  });

  test('keep their own pace, at which retries and new messages take turns', async () => {
    const site = await newSite(cleanUp);
    const times: number[] = [];
    const PACED = await startReceiver(cleanUp, () => (times.push(site.clock.now()) === 1 ? 400 : 200));
    const FAST = await startReceiver(cleanUp);
    const entries = [{ urlEnv: 'PACED', messagesPerSecond: 0.05 }, { urlEnv: 'FAST' }];
    const { api } = await site.startWith({ PACED, FAST }, entries);
    for (const version of ['v1', 'v2', 'v3']) await api.deploy('shop', { version });
    await Promise.all([FAST.read(3), PACED.read(1)]);
    expect(PACED.versions()).toEqual(['v1']);

    await site.hurry(() => times.length === 4, 4);
    expect(PACED.versions()).toEqual(['v1', 'v1', 'v2', 'v3']);
    for (const [index, time] of times.slice(1).entries())
      expect(time - times[index]!).toBeGreaterThanOrEqual(20_000);
  });

  test('keep their place when they move from the variables, and when others come, go or move', async () => {
    const site = await newSite(cleanUp);
    const [A, B, C] = [
      await startReceiver(cleanUp, () => 400),
      await startReceiver(cleanUp),
      await startReceiver(cleanUp),
    ];
    const first = await site.start(webhooksTo(A, B));
    await first.api.deploy('shop', { version: 'v1' });
    await Promise.all([A.read(1), B.read(1)]);
    await first.stop();

    A.answer = () => 200;
    site.clock.advance(1);
    const second = await site.startWith({ B, C }, [{ urlEnv: 'C' }, { urlEnv: 'B' }]);
    await second.api.deploy('shop', { version: 'v2' });
    await Promise.all([B.read(2), C.read(1)]);
    await second.stop();

    site.clock.advance(60);
    const third = await site.startWith({ A, B, C }, [{ urlEnv: 'B' }, { urlEnv: 'A' }, { urlEnv: 'C' }]);
    await third.api.deploy('shop', { version: 'v3' });
    await Promise.all([A.read(4), B.read(3), C.read(2)]);
    expect(A.versions().toSorted()).toEqual(['v1', 'v1', 'v2', 'v3']);
    expect([B.versions(), C.versions()]).toEqual([
      ['v1', 'v2', 'v3'],
      ['v2', 'v3'],
    ]);
  });
});
