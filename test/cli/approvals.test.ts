import { setPolicies, review } from '../policies/calls.js';
import type { Api } from '../support/api.js';
import { until } from '../support/until.js';
import { useServer } from './fixture.js';

const t = useServer();
let ana: Api;
const as = ({ token }: Api) => ({ SHIPLOCK_TOKEN: token! });

beforeAll(async () => {
  ana = await t.api.withToken('deployer', { person: 'ana', teams: ['release'] });
  await setPolicies(
    t.api,
    { name: 'reviewed', environment: 'production', approvals: { from: ['team:release'] } },
    { name: 'names', onlyEnvironments: ['staging', 'production', 'edge'] },
    { name: 'edge', environment: 'edge', workers: ['team:ops'] },
  );
});

test('a promotion waits for a person, who is shown what they approve', async () => {
  await t.api.deploy(t.project, { version: 'v7', environment: 'staging', metadata: { image: 'shop:7' } });
  const script = 'echo $SHIPLOCK_VERSION $SHIPLOCK_PROMOTED_FROM $SHIPLOCK_METADATA';
  const run = t.run(script, ['--from', 'staging'], { GITHUB_ACTIONS: 'true', GITHUB_SHA: 'checked-out' });
  await run.says(/waiting for 1 approval from team:release \(policy reviewed\)/);
  const { id } = await t.latest();
  expect(run.stderr).toContain(`approve at ${t.server.url}/projects/${t.project}?deployment=${id}`);

  const [status, inbox, withoutId, refused] = await Promise.all([
    t.cli(['status', t.project]),
    t.cli(['approvals', '--mine'], as(ana)),
    t.cli(['approve', t.project], as(ana)),
    t.cli(['approve', t.project, id]),
  ]);
  expect(status.stdout).toMatch(
    /unapproved +version v7[^]*team:release[^]*shiplock approve[^]*policies +names, reviewed/,
  );
  expect(inbox.stdout).toMatch(new RegExp(`${id} +production +version v7 .* yes +1 approval`));
  expect(withoutId).toMatchObject({
    code: 64,
    stdout: expect.stringContaining(`shiplock approve ${t.project} ${id}`),
  });
  expect(refused).toMatchObject({ code: 81, stderr: expect.stringContaining('Only a person') });
  expect(run.stdout).toBe('');

  const approved = await t.cli(['approve', t.project, id, '--reason', 'fine'], as(ana));
  expect(approved.stdout).toMatch(
    /version v7 waits for approval[^]*shop:7[^]*in staging +it succeeded[^]*Approved\./,
  );
  expect(await run.exited).toMatchObject({ code: 0, stdout: 'v7 staging {"image":"shop:7"}\n' });
  expect(await t.cli(['decline', t.project, id], as(ana))).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^Too late/),
  });
});

test('a declined run, claim or follower exits with 82, and says who declined and why', async () => {
  const waiters = [
    t.run('echo ran'),
    t.start(['claim', t.project]),
    t.start(['publish', t.project, '--follow']),
  ];
  const ids = await Promise.all(waiters.map(async (waiter) => (await waiter.says(/deployment=(\w+)/))[1]));
  expect((await t.cli(['decline', t.project, ids[0], '--reason', 'not today'], as(ana))).code).toBe(0);
  for (const id of ids.slice(1))
    await review(ana, 'decline', { deployment: { project: t.project, id } }, { reason: 'not today' });
  for (const waiter of waiters) {
    const { code, stdout, stderr } = await waiter.exited;
    expect([code, stdout + stderr]).toEqual([82, expect.stringMatching(/declined by ana\W+not today/)]);
    expect(stdout).not.toContain('ran\n');
  }
});

test('a refusal exits with 81, and a wait that runs out with 75', async () => {
  const [refused, impatient] = await Promise.all([
    t.run('echo ran', ['-e', 'prod']).exited,
    t.run('echo ran', ['--wait-timeout', '1s']).exited,
  ]);
  expect(refused).toMatchObject({
    code: 81,
    stdout: '',
    stderr: expect.stringMatching(/onlyEnvironments.*\(request req_/),
  });
  expect(impatient).toMatchObject({
    code: 75,
    stdout: '',
    stderr: expect.stringContaining('approval did not come'),
  });
});

test('--hold-on-failure keeps the environment frozen', async () => {
  expect((await t.run('exit 3', ['-e', 'staging', '--hold-on-failure']).exited).code).toBe(3);
  expect((await t.api.publish(t.project, { environment: 'staging' })).body.code).toBe('environment_frozen');
});

test('a worker leaves what it may not start, and goes on with the rest', async () => {
  const worker = t.start(['worker', '--project', t.project, '--', 'true']);
  const barred = await t.api.claim(t.project, { environment: 'edge', runBy: 'orchestrator' });
  await worker.says(/is left to another worker/);
  const allowed = await t.api.claim(t.project, { environment: 'staging', runBy: 'orchestrator' });
  await until(async () => (await t.api.deployment(allowed)).status === 'succeeded');
  expect((await t.api.deployment(barred)).status).toBe('claimed');
});
