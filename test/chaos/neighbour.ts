import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { startReceiver, webhooksTo } from '../delivery/test-receiver.js';
import { freePort } from '../support/postgres-server.js';
import { until } from '../support/until.js';
import type { Report } from './bystander.js';
import { HEAP_MB, serveOnSmallHeap } from './limits.js';
import { PROBES, NOISY } from './neighbour-probes.js';
import type { Trial } from './trial.js';

const PROJECT = 'shop';
const HEARTBEAT_P99_MS = 250;
const LARGEST_WEBHOOK = 10_000;

function p99(times: number[]) {
  return Math.round(times.toSorted((a, b) => a - b)[Math.ceil(times.length * 0.99) - 1]!);
}

/** One token does its worst to a server with a small heap, while another project deploys. That must not notice. */
export async function neighbour(trial: Trial, mode: 'embedded' | 'postgres') {
  const storage = mode === 'embedded' ? { dataDir: trial.directory() } : (await trial.postgres()).storage;
  const receiver = await startReceiver(
    (step) => trial.atTheEnd(step),
    ({ raw }) => (raw.length > LARGEST_WEBHOOK ? 413 : 204),
  );
  const variables = { ...webhooksTo(receiver), SHIPLOCK_PORT: `${await freePort()}` };
  const { server, during } = await serveOnSmallHeap(trial, storage, variables);
  const deployer = (scope: object) => server.api.withToken('deployer', scope);
  const api = await deployer({ projects: [NOISY] });
  const previews = await deployer({ projects: [PROJECT], environments: ['pr-*'] });
  const production = await deployer({ projects: [PROJECT] });
  const publishWithKey = () =>
    production.claim(PROJECT, { environment: 'keyed', key: 'k', leaseSeconds: 3600 });
  const keyed = await publishWithKey();

  // In a process of its own, so that the work of the probes is not in its timings.
  const bystander = fork(new URL('bystander.ts', import.meta.url), [server.url, production.token!, PROJECT]);
  trial.atTheEnd(() => bystander.kill('SIGKILL'));
  await once(bystander, 'message');
  const heartbeatMs: number[] = [];
  const byProbe: string[] = [];
  let deploys = 0;
  const check = async (name: string) => {
    bystander.send('report');
    const [report] = (await once(bystander, 'message')) as [Report];
    assert.deepEqual(report.faults, []);
    const isNoticed = (id: string) => receiver.received.some(({ payload }) => payload.deployment?.id === id);
    await until(() => report.ended.every(isNoticed), { timeoutMs: 10_000 });
    heartbeatMs.push(...report.heartbeatMs);
    deploys += report.ended.length;
    byProbe.push(`\n  ${p99(report.heartbeatMs)} ms of ${report.heartbeatMs.length}: ${name}`);
  };
  for (const [name, probe] of Object.entries(PROBES))
    await during(
      name,
      probe({ api, previews, project: PROJECT }).then(() => check(name)),
    );
  assert.equal((await publishWithKey()).claimToken, keyed.claimToken);

  bystander.kill('SIGKILL');
  await server.stop();
  const restarted = await serveOnSmallHeap(trial, storage, variables);
  const deployBoth = [
    api.deploy(NOISY, { environment: 'last' }),
    production.deploy(PROJECT, { environment: 'last' }),
  ];
  await restarted.during('a restart', Promise.all(deployBoth));

  const summary =
    `within a heap of ${HEAP_MB} MB, ${deploys} deploys ended as they should, and the p99 of ` +
    `${heartbeatMs.length} heartbeats was ${p99(heartbeatMs)} ms${byProbe.join('')}`;
  assert(p99(heartbeatMs) < HEARTBEAT_P99_MS, `Heartbeats were too slow: ${summary}`);
  return summary;
}
