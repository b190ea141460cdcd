import { parse } from 'csv-parse/sync';
import { putPolicy, review } from '../policies/calls.js';
import { bodyOf } from '../support/api.js';
import { useServer } from './fixture.js';

const t = useServer();

test('stats prints the figures, and lists what is behind one', async () => {
  await t.api.deploy(t.project, { version: 'v1' });
  const bad = await t.api.claim(t.project, { version: 'v2' });
  await t.api.complete(bad, 'failed');
  const { stdout } = await t.cli(['stats', t.project, '--since', '30d'], { TZ: 'Asia/Tokyo' });
  expect(stdout).toMatch(/^Failure rate +50% +1 of 2 deploys$/m);
  expect(stdout).toMatch(/^WEEK \(Asia\/Tokyo\) +DEPLOYS +FAILURE RATE +ROLLBACK RATE +TIME TO RESTORE/m);
  const listed = await t.cli(['stats', t.project, '--list', 'failures']);
  expect(listed.stdout.trim().split('\n').slice(1)).toEqual([expect.stringContaining(bad.deployment.id)]);
  const earlier = await t.cli(['stats', t.project, '--list', 'failures', '--month', '2020-02']);
  expect(earlier.stdout + earlier.stderr).toContain('None.');
});

test("slug list gives a project's slugs", async () => {
  await t.api.deploy(t.project, { slug: 'listed' });
  expect((await t.cli(['slug', 'list', t.project])).stdout).toMatch(/^listed +\S+Z +admin$/m);
});

test('deployments as CSV say who asked, who approved and under which policy, and hold no formula', async () => {
  const { api, project } = t;
  const { policy } = bodyOf(await putPolicy(api, project, { project, approvals: { count: 1 } }));
  const approved = await api.claim(project, { version: 'v1', actor: ' =cmd()' });
  bodyOf(await review(await api.withToken('deployer', { person: 'alice@example.com' }), 'approve', approved));
  bodyOf(await api.complete(approved));
  const forced = await api.claim(project, { version: '-2+3', override: '@SUM(A1);=1' });
  await api.complete(forced, 'failed', { error: 'line 1\n=line 2' });

  const { stdout } = await t.cli(['deployments', project, '--since', '1d', '--format', 'csv']);
  const policies = `${project} (revision ${policy.revision})`;
  expect(parse(stdout, { columns: true })).toMatchObject([
    {
      actor: "'=cmd()",
      actorVerified: 'no',
      principal: 'admin',
      approvedBy: expect.stringMatching(/^alice@example\.com at 20/),
      policies,
      override: 'no',
      status: 'succeeded',
    },
    {
      version: "'-2+3",
      previousVersion: 'v1',
      approvedBy: '',
      policies,
      override: 'yes',
      overrideReason: "'@SUM(A1);=1",
      status: 'failed',
      error: 'line 1 =line 2',
    },
  ]);
  expect(stdout).toContain(`"'@SUM(A1);=1"`);
});
