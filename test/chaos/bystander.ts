import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { openFeed } from '../delivery/open-feed.js';
import { Api, bodyOf, deploymentPath } from '../support/api.js';
import { until } from '../support/until.js';

/* A process that uses a project as a well-behaved team would, with no retries, and reports what it meets. */

export interface Report {
  readonly heartbeatMs: number[];
  /** The ids of the deployments that it has ended. */
  readonly ended: string[];
  readonly faults: string[];
}

const HEARTBEAT_EVERY_MS = 25;
const [url, token, project] = process.argv.slice(2) as [string, string, string];
const api = new Api(url, token);
const newReport = (): Report => ({ heartbeatMs: [], ended: [], faults: [] });
let report = newReport();
const noteFault = (error: Error) => void report.faults.push(`${error.message} ${error.cause ?? ''}`);

/** What a pipeline and its worker do between them. */
async function deploy(n: number) {
  const feed = await openFeed(api, { project, environment: 'production', type: 'DeploymentClaimed' });
  try {
    const request = await api.claim(project, { version: `v${n}`, runBy: 'orchestrator', leaseSeconds: 10 });
    const { id } = request.deployment;
    await until(() => feed.items.some(({ deploymentId }) => deploymentId === id), { timeoutMs: 10_000 });
    const { items } = bodyOf(await api.get(`/v1/deployments?project=${project}&status=claimed`));
    assert.equal(items[0]?.id, id);

    const claim = bodyOf(await api.start(request));
    const outcome = n % 2 === 0 ? 'succeeded' : 'failed';
    const [waited] = await Promise.all([
      api.get(`${deploymentPath(claim.deployment)}?wait=10&after=${claim.deployment.revision}`),
      sleep(200).then(async () => bodyOf(await api.complete(claim, outcome))),
    ]);
    assert.equal(bodyOf(waited).deployment.status, outcome);
    assert.equal((await api.environment(project)).live.version, `v${n - (n % 2)}`);
    report.ended.push(id);
  } finally {
    feed.close();
  }
}

const holder = await api.claim(project, { environment: 'long-running', leaseSeconds: 10 });
async function heartbeat() {
  const sentAt = performance.now();
  bodyOf(await api.heartbeat(holder));
  report.heartbeatMs.push(performance.now() - sentAt);
}
// On a timer and not one after another, or a stall would count as a single slow heartbeat.
setInterval(() => heartbeat().catch(noteFault), HEARTBEAT_EVERY_MS);

let isAsked = false;
process.on('message', () => (isAsked = true)).on('disconnect', () => process.exit());
process.send!('ready');
for (let n = 0; ; n++) {
  const isLast = isAsked;
  await deploy(n).catch(noteFault);
  if (!isLast) continue;
  process.send!(report);
  [report, isAsked] = [newReport(), false];
}
