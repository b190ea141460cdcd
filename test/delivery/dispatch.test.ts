import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Shiplock } from '../../src/client/index.js';
import { REHEARSAL_PREFIX } from '../../src/contract/index.js';
import { ADMIN_TOKEN, bodyOf } from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { describeWithPostgres } from '../support/database.js';
import { until } from '../support/until.js';
import { dispatchTo, newSite, SECRET, startReceiver, webhooksTo } from './test-receiver.js';

const BY_ORCHESTRATOR = { runBy: 'orchestrator', startTimeoutSeconds: 3600 };

describeWithPostgres('dispatch', () => {
  const cleanUp = useCleanUp();

  test('three publishes at once deploy once: the first time, again, and after ten silent minutes', async () => {
    const site = await newSite(cleanUp);
    const [orchestrator, notices] = [await startReceiver(cleanUp), await startReceiver(cleanUp)];
    const variables = { ...dispatchTo(orchestrator), ...webhooksTo(notices) };
    const replicas = await Promise.all([1, 2, 3].map(() => site.start(variables)));
    const { api } = replicas[0]!;
    const shiplock = new Shiplock({ url: api.url, token: ADMIN_TOKEN });
    const deployed: string[] = [];
    let finish = () => {};
    let running: Promise<unknown> = Promise.resolve();
    orchestrator.answer = ({ payload: { deployment } }) => {
      const deploy = () => new Promise<void>((resolve) => ((finish = resolve), deployed.push(deployment.id)));
      running = shiplock.withStart(deployment, { holder: 'counter' }, deploy);
      return 202;
    };

    const winners: string[] = [];
    async function publishThrice() {
      const answers = await Promise.all(
        ['button', 'second-tab', 'agent'].map((source, index) =>
          replicas[index]!.api.publish('shop', { runBy: 'orchestrator', slug: 'shop', source }),
        ),
      );
      const [winner, ...losers] = answers.sort((left, right) => left.status - right.status);
      const { id } = bodyOf(winner!).deployment;
      const toldToWait = { code: 'publish_in_progress', nextAction: 'wait', deploymentId: id };
      expect(losers.map(({ body }) => body)).toMatchObject([toldToWait, toldToWait]);
      winners.push(id);
      await until(() => deployed.includes(id));
      finish();
      await running;
      expect((await api.environment('shop')).live.id).toBe(id);
    }

    await publishThrice();
    await publishThrice();
    const silent = await api.claim('shop');
    site.clock.advance(600);
    await publishThrice();

    expect(deployed).toEqual(winners);
    expect(orchestrator.received.map(({ payload }) => payload.deployment.id)).toEqual(winners);
    expect((await notices.read(4)).map(({ payload }) => [payload.type, payload.deployment.id])).toEqual([
      ['DeploymentSucceeded', winners[0]],
      ['DeploymentSucceeded', winners[1]],
      ['DeploymentAbandoned', silent.deployment.id],
      ['DeploymentSucceeded', winners[2]],
    ]);
    expect(await api.audit('shop', { type: 'PublishRejected' })).toHaveLength(6);
  });

  test('repeats, whatever the answer and over a restart, until the claim is started or ends', async () => {
    const site = await newSite(cleanUp);
    const orchestrator = await startReceiver(cleanUp, () => 500);
    const first = await site.start(dispatchTo(orchestrator));
    await first.api.claim(`${REHEARSAL_PREFIX}shop`, BY_ORCHESTRATOR);
    await first.api.claim('by-caller');
    const claim = await first.api.claim('shop', { ...BY_ORCHESTRATOR, version: 'v1' });
    await first.api.claim('shop', { ...BY_ORCHESTRATOR, version: 'queued', onConflict: 'queue' });
    await site.hurry(() => orchestrator.received.length >= 2);
    await first.stop();

    orchestrator.answer = () => 202;
    const before = orchestrator.received.length;
    const { api } = await site.start(dispatchTo(orchestrator));
    await site.hurry(() => orchestrator.received.length >= before + 2);
    for (const { id, isSigned, payload } of orchestrator.received) {
      expect([id, isSigned]).toEqual([`msg_${claim.deployment.id}`, true]);
      expect(payload.deployment).toEqual(claim.deployment);
    }

    bodyOf(await api.complete(bodyOf(await api.start(claim))));
    await until(() => orchestrator.versions().includes('queued'));
    bodyOf(await api.cancel(orchestrator.received.at(-1)!.payload));
    await api.claim('marker', { ...BY_ORCHESTRATOR, version: 'marker' });
    await until(() => orchestrator.versions().includes('marker'));
    orchestrator.received.length = 0;
    await site.hurry(() => orchestrator.received.length >= 2, 30);
    expect(new Set(orchestrator.versions())).toEqual(new Set(['marker']));
  });

  test('the example orchestrator refuses a forgery, and starts a repeated dispatch once', async () => {
    const site = await newSite(cleanUp);
    const relay = await startReceiver(cleanUp);
    const { api } = await site.start(dispatchTo(relay));
    const example = spawn(process.execPath, ['examples/http-orchestrator.js'], {
      env: {
        PORT: '0',
        SHIPLOCK_URL: api.url,
        SHIPLOCK_TOKEN: ADMIN_TOKEN,
        SHIPLOCK_ORCHESTRATOR_SECRET: SECRET,
      },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    cleanUp(() => example.kill('SIGKILL'));
    let output = '';
    example.stdout.setEncoding('utf8').on('data', (text) => (output += text));
    const [url] = await until(() => /http:\S+/.exec(output));

    const claim = await api.claim('shop', BY_ORCHESTRATOR);
    const { raw, headers } = (await relay.read(1))[0]!;
    const signed = Object.entries(headers).filter(([name]) => name.startsWith('webhook-')) as [
      string,
      string,
    ][];
    const send = async (body: string) => (await fetch(url, { method: 'POST', headers: signed, body })).status;
    expect(await send(raw.replace('shop', 'blog'))).toBe(401);
    expect(await Promise.all([raw, raw, raw, raw, raw].map(send))).toEqual([202, 202, 202, 202, 202]);

    example.kill('SIGTERM');
    expect(await once(example, 'close')).toEqual([0, null]);
    expect(output.match(/Deploying shop to production/g)).toHaveLength(1);
    expect(output.match(/not ours to run/g)).toHaveLength(4);
    expect(await api.deployment(claim)).toMatchObject({ status: 'succeeded', progress: 'Building' });
  });
});
