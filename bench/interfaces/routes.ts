import { until } from '../../test/support/until.js';
import { Connection, field } from '../connection.js';
import { complete, cycle, heartbeat, publish } from '../contenders/shiplock.js';
import { millisecondsOf } from '../load.js';
import type { Stocked } from '../stores.js';

export type Timings = Record<string, number>;

export function readRoutes({ early, oldRequestId, oldDeploymentId }: Stocked): Record<string, string> {
  const justBefore = new Date(Date.parse(early) - 20).toISOString();
  return {
    'GET D': `/v1/projects/shop/deployments/${oldDeploymentId}`,
    'GET E': '/v1/projects/shop/environments/production',
    'GET E, at an early time': `/v1/projects/shop/environments/production?at=${early}`,
    'GET E, at a recent time': `/v1/projects/shop/environments/archive?at=${new Date(Date.now() - 1000).toISOString()}`,
    Environments: '/v1/environments',
    'Environments, searched': '/v1/environments?project=*app-77*',
    'Environments, busy': '/v1/environments?busy=true',
    Deployments: '/v1/deployments',
    'Deployments of a project': '/v1/deployments?project=shop',
    'Deployments of a quiet environment': '/v1/deployments?project=shop&environment=archive',
    'Deployments of a team, by pattern': '/v1/deployments?project=team-7/*',
    'Deployments, running or queued': '/v1/deployments?status=running,queued',
    'Deployments by an actor': '/v1/deployments?actor=pipeline-3',
    'Deployments until an early time': `/v1/deployments?project=shop&until=${early}`,
    Audit: '/v1/audit',
    'Audit of a project': '/v1/audit?project=shop',
    'Audit of a quiet environment': '/v1/audit?project=shop&environment=archive',
    'Audit of rejections': '/v1/audit?project=shop&type=PublishRejected',
    'Audit of a type that never occurred': '/v1/audit?type=DeploymentSuperseded',
    'Audit by an unknown actor': '/v1/audit?actor=no-one',
    'Audit until an early time': `/v1/audit?project=shop&until=${early}`,
    'Audit since an early time, oldest first': `/v1/audit?since=${early}&order=asc`,
    'Explain a request': `/v1/explanations?requestId=${oldRequestId}`,
    'Explain by project and time': `/v1/explanations?project=shop&at=${early}`,
    'Export 20 ms of a project': `/v1/projects/shop/export?since=${justBefore}&until=${early}`,
    'Deployments of a version': '/v1/deployments?version=no-such-version',
    'Deployments of a kind': '/v1/deployments?kind=task',
    'Audit by an unknown principal': '/v1/audit?principal=no-one',
    'Needs attention': '/v1/attention',
    Approvals: '/v1/approvals',
    Policies: '/v1/policies',
    'Policies of an environment': '/v1/projects/guarded/environments/production/policies',
    Locks: '/v1/locks',
    Slugs: '/v1/projects/shop/slugs',
    Freezes: '/v1/freezes',
    Tokens: '/v1/tokens',
    'Who am I': '/v1/whoami',
    Metrics: '/metrics',
  };
}

/** One call of each route. Those that stream or read much of the log are timed as a load or as a command. */
export async function timeRoutes(store: Stocked): Promise<Timings> {
  const connection = new Connection(store.url, store.token);
  const timings: Timings = {};
  const time = async <Result>(name: string, call: () => Promise<Result>): Promise<Result> => {
    let result: Result;
    timings[name] = await millisecondsOf(async () => (result = await call()));
    return result!;
  };
  for (const [name, path] of Object.entries(readRoutes(store))) await time(name, () => connection.get(path));

  const claim = await time('Publish', () => publish(connection, 'shop'));
  await time('Heartbeat', () => heartbeat(connection, claim));
  const output = { claimToken: claim.claimToken, offset: 0, text: 'A line of output.\n'.repeat(1000) };
  await time('Write 18 kB of log', () => connection.post(`${claim.path}/log`, output, 200));
  await time('Read 18 kB of log', () => connection.get(`${claim.path}/log`));
  await time('Cancel', () => connection.post(`${claim.path}/cancel`, { reason: 'timing' }, 200));
  await time('Complete', () => complete(connection, claim));
  const rollback = { to: store.oldDeploymentId, runBy: 'orchestrator' };
  const answer = await time('Roll back to an old deployment', () =>
    connection.post('/v1/projects/shop/environments/production/rollback', rollback, 201),
  );
  const path = `/v1/projects/shop/deployments/${field(answer, 'id')}`;
  await time('Start', () => connection.post(`${path}/start`, { holder: 'worker' }, 200));
  await time('Force-release', () => connection.post(`${path}/force-release`, { reason: 'timing' }, 200));
  const promotion = await time('Ask for a promotion', () =>
    connection.post('/v1/projects/guarded/environments/production/publish', { from: 'staging' }, 202),
  );
  const promoted = {
    path: `/v1/projects/guarded/deployments/${field(promotion, 'id')}`,
    claimToken: field(promotion, 'claimToken'),
  };
  const approver = new Connection(store.url, store.approverToken);
  await time('Approve, and get a lock', async () => {
    await approver.post(`${promoted.path}/approve`, { reason: 'timing' }, 200);
    await until(async () => field(await connection.get(promoted.path), 'status') !== 'queued', {
      intervalMs: 1,
    });
  });
  approver.close();
  await heartbeat(connection, promoted);
  await time('Complete, and free a lock', () => complete(connection, promoted));
  await cycle(connection, 'short-lived');
  await time('Erase a small project', () =>
    connection.send('DELETE', '/v1/projects/short-lived', { reason: 'timing' }, 200),
  );
  const setAndRemove = async (
    method: string,
    path: string,
    body: object,
    removePath = path,
  ): Promise<void> => {
    await connection.send(method, path, body, method === 'POST' ? 201 : 200);
    await connection.send('DELETE', removePath, {}, 200);
  };
  await time('Reserve and release a slug', () =>
    setAndRemove('PUT', '/v1/projects/previews/slugs/timing', {}),
  );
  await time('Set and lift a freeze', () => setAndRemove('PUT', '/v1/freezes/timing', { reason: 'timing' }));
  await time('Create and revoke a token', () =>
    setAndRemove('POST', '/v1/tokens', { name: 'timing', role: 'viewer' }, '/v1/tokens/timing'),
  );
  connection.close();
  return timings;
}
