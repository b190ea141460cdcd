import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { LIMITS } from '../../src/contract/index.js';
import { MAX_WAITERS } from '../../src/domain/index.js';
import { sleep } from '../simulation/world.js';
import { ADMIN_TOKEN, type Api, deploymentPath, environmentPath } from '../support/api.js';
import { serve } from '../support/process.js';
import { until } from '../support/until.js';
import type { Trial } from './trial.js';

const HEAP_MB = 384;
/** As large as is allowed, in the shape that takes the most memory once parsed. */
const HEAVY_METADATA = {
  text: 'x'.repeat(13_000),
  list: Array.from({ length: LIMITS.metadataValues - 2 }, () => ({})),
};

/** Calls `act` with each number below `count`, `atOnce` at a time. */
async function times(count: number, atOnce: number, act: (n: number) => Promise<unknown>) {
  let next = 0;
  await Promise.all(
    Array.from({ length: atOnce }, async () => {
      while (next < count) await act(next++);
    }),
  );
}

/** A connection that sends `text`, and reads no more of the answer than its status. */
class RawRequest {
  status: number | undefined;
  readonly socket: Socket;

  constructor(api: Api, method: string, path: string, { body = '', length = body.length } = {} as any) {
    this.socket = connect(Number(new URL(api.url).port), '127.0.0.1').on('error', () => {});
    this.socket.once('data', (start) => {
      this.status = Number(String(start).slice(9, 12));
      this.socket.pause();
    });
    const headers = `host: shiplock\r\nauthorization: Bearer ${ADMIN_TOKEN}\r\ncontent-length: ${length}`;
    this.socket.write(`${method} ${path} HTTP/1.1\r\n${headers}\r\n\r\n${body}`);
  }
}

async function withConnections(
  count: number,
  open: (n: number) => RawRequest,
  use: (all: RawRequest[]) => Promise<unknown>,
) {
  const all: RawRequest[] = [];
  try {
    await times(count, 100, (n) => once((all[n] = open(n)).socket, 'connect'));
    await use(all);
  } finally {
    for (const { socket } of all) socket.destroy();
  }
}

const having = (all: RawRequest[], status: number) => all.filter((each) => each.status === status).length;
const PATIENTLY = { timeoutMs: 90_000, intervalMs: 100 };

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

/** Takes one server with a small heap to each stated limit. All the while, a holder's heartbeats must get through. */
export async function limits(trial: Trial) {
  const { storage } = await trial.postgres();
  const server = await serve(storage, { SHIPLOCK_LOG_LEVEL: 'warn' }, [`--max-old-space-size=${HEAP_MB}`]);
  trial.atTheEnd(() => server.stop('SIGKILL'));
  const died = server.exited.then(({ stderr }) =>
    assert.fail(`The server died: ${/.*FATAL.*/.exec(stderr) ?? stderr}`),
  );
  const claim = await server.api.claim('holder');
  let heartbeats = 0;
  for (const [name, probe] of Object.entries(PROBES)) {
    let isOver = false;
    const holding = async () => {
      for (; !isOver; await sleep(200), heartbeats++)
        assert.equal((await server.api.heartbeat(claim)).status, 200, 'A heartbeat failed.');
    };
    const probing = Promise.all([probe(server.api).finally(() => (isOver = true)), holding()]);
    await Promise.race([died, probing]).catch(async (cause) => {
      throw new Error(`At "${name}". The log ends:\n${server.stdout.slice(-1000)}`, {
        cause: await Promise.race([died, sleep(1000)]).then(
          () => cause,
          (death) => death,
        ),
      });
    });
  }
  return `${Object.keys(PROBES).length} probes within a heap of ${HEAP_MB} MB, and all ${heartbeats} heartbeats got through`;
}
