import assert from 'node:assert/strict';
import { LIMITS } from '../../src/contract/index.js';
import { SHARED_LIMITS } from '../../src/server/shares/limits.js';
import { sleep } from '../simulation/world.js';
import { type Api, deploymentPath, environmentPath, projectPath } from '../support/api.js';
import { having, RawRequest, times, withConnections } from '../support/raw-request.js';
import { until } from '../support/until.js';
import { HEAVY_METADATA, PATIENTLY } from './limits.js';

export const NOISY = 'noisy';
const ENVIRONMENTS = 4700;
const HOLD_MS = 3000;

export interface Neighbour {
  /** A deployer of the project `noisy`. */
  readonly api: Api;
  /** A deployer of the environments `pr-*` in the project that must not notice. */
  readonly previews: Api;
  readonly project: string;
}

/** Makes `count` requests, and leaves their answers unread until `use` has ended. */
function leaveUnread(api: Api, count: number, path: string, use: (all: RawRequest[]) => Promise<unknown>) {
  return withConnections(count, () => new RawRequest(api, 'GET', path), use);
}

async function untilRefused(all: RawRequest[]) {
  await until(() => all.every(({ status }) => status), PATIENTLY);
  assert(having(all, 200) > 0 && having(all, 429) > 0, 'The limit was not reached.');
  await sleep(HOLD_MS);
}

/** Keeps 200 connections busy with reads, and takes their answers. */
async function readWithoutPause({ url, token }: Api, paths: string[]) {
  const endsAt = performance.now() + 2 * HOLD_MS;
  let answered = 0;
  await times(200, 200, async (n) => {
    while (performance.now() < endsAt) {
      const response = await fetch(url + paths[n % paths.length], {
        headers: { authorization: `Bearer ${token}` },
      });
      await response.body?.pipeTo(new WritableStream());
      assert([200, 429, 503].includes(response.status), `A read got ${response.status}.`);
      if (response.ok) answered++;
    }
  });
  assert(answered > 0, 'No read was answered.');
}

async function publishUntilAccepted(api: Api, project: string, body: object) {
  for (let answer; (answer = await api.publish(project, body)).status !== 201; await sleep(100))
    assert.equal(answer.body.code, 'rate_limited');
}

/** What one token can do with documented calls. Each builds on the data of those before it. */
export const PROBES: Record<string, (neighbour: Neighbour) => Promise<unknown>> = {
  async 'webhooks that get 413'({ api }) {
    for (let n = 0; n < 7; n++) await api.deploy(NOISY, { metadata: HEAVY_METADATA });
  },

  'new environments with large metadata': ({ api }) =>
    times(ENVIRONMENTS, 64, (n) =>
      publishUntilAccepted(api, NOISY, {
        environment: `e-${n}`,
        metadata: HEAVY_METADATA,
        leaseSeconds: 3600,
      }),
    ),

  'unread exports': ({ api }) => leaveUnread(api, 22, `${projectPath(NOISY)}/export`, untilRefused),

  'unread exports of the present state': ({ api }) =>
    leaveUnread(api, 22, `${projectPath(NOISY)}/export?since=${new Date().toISOString()}`, untilRefused),

  'unread pages': ({ api }) =>
    withConnections(
      300,
      (n) => new RawRequest(api, 'GET', `/v1/${['audit', 'deployments', 'environments'][n % 3]}?limit=1000`),
      untilRefused,
    ),

  'busy readers': ({ api }) =>
    readWithoutPause(api, [
      '/v1/audit?limit=1000',
      '/v1/environments?limit=1000',
      '/v1/deployments?environment=*x*',
      `/v1/explanations?project=${NOISY}`,
      environmentPath(NOISY),
    ]),

  'readers of the past': ({ api }) =>
    readWithoutPause(api, [`${environmentPath(NOISY, 'e-4000')}?at=${new Date().toISOString()}`]),

  'all the feeds': ({ api }) =>
    withConnections(
      SHARED_LIMITS.feeds.total,
      (n) => new RawRequest(api, 'GET', n % 10 === 0 ? '/v1/events?after=0' : '/v1/events'),
      async (all) => {
        await untilRefused(all);
        for (let n = 0; n < 10; n++)
          await api.deploy(NOISY, { environment: 'fed', metadata: HEAVY_METADATA });
        await sleep(HOLD_MS);
      },
    ),

  async 'all the waits'({ api }) {
    const claim = await api.claim(NOISY, { environment: 'watched', metadata: HEAVY_METADATA });
    const path = `${deploymentPath(claim.deployment)}?wait=${LIMITS.waitSeconds}`;
    await leaveUnread(api, SHARED_LIMITS.waits.perToken + 100, path, async (all) => {
      await until(() => having(all, 429) > 0, PATIENTLY);
      await sleep(HOLD_MS);
      assert.equal((await api.complete(claim)).status, 200);
      await until(() => all.every(({ status }) => status), PATIENTLY);
    });
  },

  async 'a burst of previews in the same project'({ previews, project }) {
    let refused = 0;
    // More keys than a principal may keep.
    for (let accepted = 0, sent = 0; accepted < 1100;) {
      await times(500, 500, async () => {
        const { status } = await previews.publish(project, {
          environment: `pr-${++sent}`,
          key: `key-${sent}`,
        });
        if (status === 201) accepted++;
        if (status === 429) refused++;
      });
    }
    assert(refused > 0, 'The limit was not reached.');
  },
};
