import { until } from '../support/until.js';
import { useServer } from './fixture.js';

const t = useServer();
const cli = (command: string, ...args: string[]) => t.cli([command, t.project, ...args]);

test.each([['run', '--', 'true'], ['publish']])(
  '%s --kind destroy must name its environment',
  async (command, ...rest) => {
    expect(await cli(command, '--kind', 'destroy', ...rest)).toMatchObject({
      code: 64,
      stderr: expect.stringContaining('needs -e'),
    });
    expect(await t.latest()).toBeUndefined();
    expect((await cli(command, '--kind', 'destroy', '-e', 'production', ...rest)).code).toBe(0);
  },
);

describe('rollback', () => {
  const deploy = async (version: string) => (await t.api.deploy(t.project, { version })).deployment.id;

  test.each(['id', 'version'])('takes the %s of its target, and a reason', async (form) => {
    const id = await deploy('dep_update');
    await deploy('v2');
    await deploy('v3');
    await cli('rollback', '--to', form === 'id' ? id : 'dep_update', '--reason', 'outage');
    expect(await t.latest()).toMatchObject({
      rollbackTo: id,
      version: 'dep_update',
      rollbackReason: 'outage',
    });
  });

  test('shows the choices while a deploy runs, and does not wait for it', async () => {
    await deploy('v1');
    await deploy('v2');
    await t.api.claim(t.project, { version: 'v3' });
    const choices = { code: 75, stderr: expect.stringContaining('add --to v2 or --to v1') };
    expect(await cli('rollback', '--follow')).toMatchObject(choices);
    expect(await cli('run', '--rollback', '--', 'true')).toMatchObject(choices);
    expect((await cli('status')).stdout).toMatch(/has no default.*the bad one\n.*--to v2 .*\n.*--to v1 /);
  });

  test('tells a second person that one is under way', async () => {
    await deploy('v1');
    await deploy('v2');
    expect((await cli('rollback')).stderr).toMatch(/No worker is connected.*shiplock run --rollback/);
    const { code, stderr } = await cli('rollback');
    expect(code).toBe(75);
    expect(stderr).toContain('the rollback to v1');
    expect(stderr).not.toContain('--on-conflict queue');
  });
});

test.each([
  ['deploy', 'deploy', 'v9', 0],
  ['deploy', 'deploy', 'v8', 75],
  ['deploy', 'task', 'v9', 75],
  ['deploy', 'destroy', 'v9', 75],
  ['task', 'deploy', 'v9', 75],
  ['task', 'task', 'v9', 75],
])('a %s of v9 that follows a successful %s of %s exits %d', async (own, kind, version, code) => {
  const winner = await t.api.claim(t.project, { kind, version });
  const loser = t.start(['publish', t.project, '--kind', own, '--version', 'v9', '--follow']);
  await until(() => loser.stdout.includes('is running'));
  await t.api.complete(winner);
  const exit = await loser.exited;
  expect(exit.code).toBe(code);
  expect(exit.stderr.includes('That was not your')).toBe(code !== 0);
});

describe('freeze', () => {
  async function asDeployer(scope: object) {
    const { token } = await t.api.withToken('deployer', scope);
    return (...args: string[]) => t.cli(args, { SHIPLOCK_TOKEN: token! });
  }

  test("covers a deployer's scope by default, and can let rollbacks pass", async () => {
    await t.api.deploy(t.project, { version: 'v1' });
    await t.api.deploy(t.project, { version: 'v2' });
    const deployer = await asDeployer({ projects: [t.project], environments: ['production'] });
    expect(
      (await deployer('freeze', 'incident', '--reason', 'outage', '--allow-rollbacks')).stdout,
    ).toContain(`/incident is in force for ${t.project} (production), until lifted, except for rollbacks.`);
    expect((await t.api.publish(t.project)).status).toBe(423);
    await t.api.complete((await t.api.rollback(t.project)).body);
    expect((await t.api.environment(t.project)).live.version).toBe('v1');
    expect((await deployer('unfreeze', 'incident')).code).toBe(0);
    expect((await t.api.publish(t.project)).status).toBe(201);
  });

  test('asks a deployer with several patterns to choose', async () => {
    const deployer = await asDeployer({ projects: [t.project, 'blog*'] });
    expect(await deployer('freeze', 'incident', '--reason', 'outage')).toMatchObject({
      code: 64,
      stderr: expect.stringContaining(`--project ${t.project} or --project 'blog*'`),
    });
  });

  test('refuses two projects, and sets nothing', async () => {
    expect(await t.cli(['freeze', 'x', '-p', 'other', '-p', t.project, '--reason', 'outage'])).toMatchObject({
      code: 64,
      stderr: expect.stringContaining('more than once'),
    });
    expect((await t.api.publish(t.project)).status).toBe(201);
  });
});
