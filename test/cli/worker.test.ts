import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { REHEARSAL_PREFIX } from '../../src/contract/limits.js';
import type { Variables } from '../support/process.js';
import { until } from '../support/until.js';
import { UNTIL_GO, useServer } from './fixture.js';

const t = useServer();
const RECORD = 'echo $SHIPLOCK_DEPLOYMENT_ID >> "$DIR/runs"';

async function startWorker(script: string, options: string[] = [], variables?: Variables) {
  const worker = t.start(
    ['worker', '--project', `*${t.project}*`, ...options, '--', 'sh', '-c', script],
    variables,
  );
  await worker.says(/waiting for deployments/);
  return worker;
}
const publish = (body: object = {}, project = t.project) =>
  t.api.claim(project, { runBy: 'orchestrator', ...body });
const reaches = (claim: object, status: string) =>
  until(async () => (await t.api.deployment(claim)).status === status);
const go = () => writeFileSync(join(t.directory, 'go'), '');

test('five workers, told of a claim by the feed and again by the list, start it once', async () => {
  const before = await publish({ environment: 'before' });
  const workers = await Promise.all([1, 2, 3, 4, 5].map(() => startWorker(RECORD, ['--concurrency', '3'])));
  const claims = [
    before,
    ...(await Promise.all(['a', 'b', 'c'].map((environment) => publish({ environment })))),
  ];
  for (const claim of claims) await reaches(claim, 'succeeded');
  const exits = await Promise.all(workers.map((worker) => worker.stop()));

  expect(exits.map(({ code }) => code)).toEqual([0, 0, 0, 0, 0]);
  expect(t.lines('runs').sort()).toEqual(claims.map(({ deployment }) => deployment.id).sort());
  expect(await t.api.audit(t.project, { type: 'DeploymentStarted' })).toHaveLength(4);
});

test("request values are only variables, and none of Shiplock's secrets is", async () => {
  const version = `$(touch ${t.directory}/ran); \`touch ${t.directory}/ran\``;
  const secrets = {
    SHIPLOCK_ADMIN_TOKEN: 'secret-1',
    SHIPLOCK_DATABASE_URL: 'secret-2',
    CLOUD_KEY: 'needed',
  };
  await startWorker('env > "$DIR/env"', [], secrets);
  await reaches(await publish({ version, metadata: { region: 'eu' } }), 'succeeded');

  expect(t.lines('env')).toEqual(
    expect.arrayContaining([
      `SHIPLOCK_VERSION=${version}`,
      'SHIPLOCK_METADATA={"region":"eu"}',
      'CLOUD_KEY=needed',
    ]),
  );
  expect(t.lines('env').filter((line) => /^SHIPLOCK_.*TOKEN|secret-\d/.test(line))).toEqual([]);
  expect(existsSync(join(t.directory, 'ran'))).toBe(false);
});

test("it leaves rehearsals, callers' claims and other projects alone, and goes on after a failure", async () => {
  const listed = await publish({ environment: 'listed' }, REHEARSAL_PREFIX + t.project);
  await startWorker(`${RECORD}; exit $SHIPLOCK_VERSION`);
  const others = [listed, await publish({}, REHEARSAL_PREFIX + t.project), await publish({}, 'elsewhere')];
  await t.api.claim(t.project, { environment: 'by-caller' });
  expect((await t.cli(['publish', t.project, '--version', '3', '--follow'])).code).toBe(1);
  expect((await t.cli(['publish', t.project, '--version', '0', '--follow'])).code).toBe(0);

  expect(t.lines('runs')).toHaveLength(2);
  for (const other of others) expect((await t.api.deployment(other)).status).toBe('claimed');
});

test('it runs no more at once than it may, and a signal cancels those', async () => {
  const claims = [];
  for (const environment of ['a', 'b', 'c']) claims.push(await publish({ environment }));
  const worker = await startWorker(UNTIL_GO, ['--concurrency', '2']);
  await t.untilLines('began', 2);
  expect((await worker.stop()).code).toBe(0);
  const deployments = await Promise.all(claims.map((claim) => t.api.deployment(claim)));
  expect(deployments.map(({ status }) => status)).toEqual(['cancelled', 'cancelled', 'claimed']);
});

test('with --drain, a signal lets the running deploy finish', async () => {
  const worker = await startWorker(UNTIL_GO, ['--drain', '1h']);
  const claim = await publish();
  await t.untilLines('began');
  worker.child.kill('SIGTERM');
  await worker.says(/Taking no more/);
  go();
  expect((await worker.exited).code).toBe(0);
  expect((await t.api.deployment(claim)).status).toBe('succeeded');
});

test('a backlog waits for it while it is busy, for longer than a lease, and then runs', async () => {
  await startWorker(UNTIL_GO);
  const first = await publish();
  await t.untilLines('began');
  await until(async () => (await t.api.environment(t.project)).workers === 'busy');
  const behind = await publish({ environment: 'behind', leaseSeconds: 2 });
  await until(async () => (await t.api.audit(t.project, { type: 'StartPostponed' })).length);
  expect(await t.api.deployment(behind)).toMatchObject({
    status: 'claimed',
    waitingFor: 'worker',
    workers: 'busy',
  });
  go();
  for (const claim of [first, behind]) await reaches(claim, 'succeeded');
});

test('it finds what was published while it was cut off, and a start whose answer was lost', async () => {
  const proxy = await t.proxy();
  const worker = await startWorker(RECORD, [], { SHIPLOCK_URL: proxy.url, SHIPLOCK_RETRY_FOR: '0' });
  proxy.cut();
  await worker.says(/Reconnecting/);
  const claim = await publish();
  proxy.restore();
  await proxy.dropReply('/start');
  await reaches(claim, 'succeeded');
  expect(t.lines('runs')).toEqual([claim.deployment.id]);
});

test('it refuses a token that cannot deploy, and ends when its own is revoked', async () => {
  const viewer = await t.api.withToken('viewer');
  expect((await t.cli(['worker', '--', 'true'], { SHIPLOCK_TOKEN: viewer.token! })).code).toBe(77);

  const deployer = await t.api.withToken('deployer', { name: t.project });
  const worker = await startWorker('true', [], { SHIPLOCK_TOKEN: deployer.token! });
  await t.api.send('DELETE', `/v1/tokens/${t.project}`);
  expect((await worker.exited).code).toBe(77);
});
