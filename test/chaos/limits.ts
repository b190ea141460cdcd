import assert from 'node:assert/strict';
import { LIMITS } from '../../src/contract/index.js';
import { MAX_WAITERS } from '../../src/domain/index.js';
import type { StorageSettings } from '../../src/store/open-storage.js';
import { sleep } from '../simulation/world.js';
import { type Api, deploymentPath, environmentPath } from '../support/api.js';
import { serve, type Variables } from '../support/process.js';
import { having, RawRequest, times, withConnections } from '../support/raw-request.js';
import { until } from '../support/until.js';
import type { Trial } from './trial.js';

export const HEAP_MB = 384;
/** As large as is allowed, in the shape that takes the most memory once parsed. */
export const HEAVY_METADATA = {
  text: 'x'.repeat(13_000),
  list: Array.from({ length: LIMITS.metadataValues - 2 }, () => ({})),
};

export const PATIENTLY = { timeoutMs: 90_000, intervalMs: 100 };

const PROBES: Record<string, (api: Api) => Promise<unknown>> = {
  async body(api) {
    const path = `${environmentPath('body')}/publish`;
    const claimingGigabyte = () => new RawRequest(api, 'POST', path, { body: '{', length: 2 ** 30 });
    await withConnections(100, claimingGigabyte, (all) => until(() => having(all, 413) === all.length));
    const deep = `{"metadata":{"a":${'['.repeat(30_000)}${']'.repeat(30_000)}}}`;
    assert.equal((await api.send('POST', path, deep)).body.field, 'metadata');
  },

  async 'large metadata in many projects'(api) {
    await times(2500, 16, (n) => api.claim(`heavy-${n}`, { metadata: HEAVY_METADATA, leaseSeconds: 3600 }));
    const { body } = await api.get(`/v1/deployments?limit=${LIMITS.pageSize}`);
    assert(body.items.length > 0 && body.next);
  },

  async 'full queues of large metadata'(api) {
    const waiter = {
      onConflict: 'queue',
      runBy: 'orchestrator',
      leaseSeconds: 3600,
      metadata: HEAVY_METADATA,
    };
    await times(5 * (MAX_WAITERS + 1), 5, (n) => api.claim(`queue-${n % 5}`, waiter));
    assert.equal((await api.publish('queue-0', waiter)).body.code, 'queue_full');
    const { body } = await api.get(`/v1/environments?project=queue-*&limit=${LIMITS.pageSize}`);
    assert.equal(body.items[0].queue.length, MAX_WAITERS);
  },

  async waits(api) {
    const claim = await api.claim('waits');
    const path = `${deploymentPath(claim.deployment)}?wait=${LIMITS.waitSeconds}`;
    await withConnections(
      10_100,
      () => new RawRequest(api, 'GET', path),
      async (all) => {
        await until(() => all.filter(({ status }) => status).length >= 100, PATIENTLY);
        assert.equal((await api.complete(claim)).status, 200);
        await until(() => all.every(({ status }) => status), PATIENTLY);
        assert.equal(having(all, 200) + having(all, 429), all.length);
      },
    );
  },

  'feeds that no one reads': (api) =>
    withConnections(
      LIMITS.openFeeds + 50,
      () => new RawRequest(api, 'GET', '/v1/events'),
      async (all) => {
        await until(() => all.every(({ status }) => status), PATIENTLY);
        assert.equal(having(all, 429), 50);
        await times(20, 20, (n) => api.claim(`fed-${n}`, { metadata: { text: 'x'.repeat(16_000) } }));
        await sleep(3000);
      },
    ),

  'requests that never end': (api) =>
    withConnections(
      2000,
      () =>
        new RawRequest(api, 'POST', `${environmentPath('slow')}/publish`, {
          body: ' '.repeat(60_000),
          length: 60_001,
        }),
      (all) => until(() => all.every(({ socket }) => socket.destroyed), PATIENTLY),
    ),

  async 'a flood of publishes'(api) {
    const flood = (project: (n: number) => string) =>
      withConnections(
        5000,
        (n) => new RawRequest(api, 'POST', `${environmentPath(project(n))}/publish`),
        async (all) => {
          await until(() => all.every(({ status }) => status), PATIENTLY);
          assert.equal(having(all, 201) + having(all, 409) + having(all, 429), all.length);
        },
      );
    await flood(() => 'holder');
    await flood((n) => `flood-${n}`);
  },
};

/** `during` waits for a step, and explains its failure by the server's log or death. */
export async function serveOnSmallHeap(trial: Trial, storage: StorageSettings, variables: Variables = {}) {
  const settings = { SHIPLOCK_LOG_LEVEL: 'warn', ...variables };
  const server = await serve(storage, settings, [`--max-old-space-size=${HEAP_MB}`]);
  trial.atTheEnd(() => server.stop('SIGKILL'));
  const died = server.exited.then(({ stderr }) =>
    assert.fail(`The server died: ${/.*FATAL.*/.exec(stderr) ?? stderr}`),
  );
  const during = (name: string, step: Promise<unknown>) =>
    Promise.race([died, step]).catch(async (cause) => {
      throw new Error(`At "${name}". The log ends:\n${server.stdout.slice(-1000)}`, {
        cause: await Promise.race([died, sleep(1000)]).then(
          () => cause,
          (death) => death,
        ),
      });
    });
  return { server, during };
}

/** Takes one server with a small heap to each stated limit. All the while, a holder's heartbeats must get through. */
export async function limits(trial: Trial) {
  const { storage } = await trial.postgres();
  const { server, during } = await serveOnSmallHeap(trial, storage);
  const claim = await server.api.claim('holder');
  let heartbeats = 0;
  for (const [name, probe] of Object.entries(PROBES)) {
    let isOver = false;
    const holding = async () => {
      for (; !isOver; await sleep(200), heartbeats++)
        assert.equal((await server.api.heartbeat(claim)).status, 200, 'A heartbeat failed.');
    };
    await during(name, Promise.all([probe(server.api).finally(() => (isOver = true)), holding()]));
  }
  return `${Object.keys(PROBES).length} probes within a heap of ${HEAP_MB} MB, and all ${heartbeats} heartbeats got through`;
}
