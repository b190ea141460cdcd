import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { ADMIN_TOKEN } from '../support/api.js';
import { ShiplockProcess } from '../support/process.js';
import { until } from '../support/until.js';
import { useServer } from './fixture.js';

const t = useServer();

async function output(...args: string[]) {
  const { code, stdout, stderr } = await t.cli(args);
  if (code !== 0) throw new Error(`Exit ${code}: ${stderr}`);
  return stdout;
}
const json = async (...args: string[]) => JSON.parse(await output(...args, '--json'));

test('status shows an environment now, at a past time and among others', async () => {
  await t.api.deploy(t.project, { version: '1.0', actor: 'ci' });
  const { endedAt } = await t.latest();
  await t.api.claim(t.project, { environment: 'staging' });
  await t.api.heartbeat(await t.api.claim(t.project, { version: '1.1', actor: 'release-bot' }), 'uploading');
  await t.api.claim(t.project, { version: '1.2', onConflict: 'queue' });

  expect(await output('status', t.project)).toMatch(
    /live +version 1\.0 by ci[^]*running +version 1\.1 by release-bot[^]*uploading[^]*waiter 1 +version 1\.2/,
  );
  expect(await json('status', t.project, '--at', endedAt)).toMatchObject({
    live: { version: '1.0' },
    current: null,
  });
  expect(await output('status', t.project, '-e', '*')).toMatch(/production +1\.0 +running +1 .*\n.*staging/);
});

test('publish, watch, deployments and rollback', async () => {
  await t.api.deploy(t.project, { version: '1.0' });
  const claim = await json('publish', t.project, '--version', '1.1');
  expect(claim).toMatchObject({ granted: true, deployment: { status: 'claimed', runBy: 'orchestrator' } });
  const loser = await t.cli(['publish', t.project, '--version', '1.1', '--json']);
  expect([loser.code, JSON.parse(loser.stdout)]).toMatchObject([75, { inProgress: true, sameVersion: true }]);

  const watch = t.start(['watch', t.project]);
  const started = (await t.api.start(claim)).body;
  await t.api.heartbeat(started, 'uploading');
  await until(() => watch.stdout.includes('is running: uploading\n'));
  await t.api.complete(started);
  expect(await watch.exited).toMatchObject({ code: 0, stdout: expect.stringContaining('1.1 succeeded') });

  expect(await output('rollback', t.project)).toContain('the rollback to 1.0 is claimed');
  const { items } = await json('deployments', t.project, '--status', 'succeeded');
  expect(items.map(({ version }: any) => version)).toEqual(['1.1', '1.0']);
});

test('freeze, freezes and unfreeze', async () => {
  const scope = ['-p', t.project, '--reason', 'stocktaking'];
  await output('freeze', 'now', ...scope, '--until', '2h');
  await output(
    'freeze',
    'weekend',
    '-e',
    'other',
    ...scope,
    '--weekly',
    'fri 16:00-mon 08:00',
    '--time-zone',
    'Europe/Berlin',
  );
  expect((await t.api.publish(t.project)).status).toBe(423);
  expect(await output('freezes')).toMatch(
    /now +active[^]*weekly fri 16:00 to mon 08:00 Europe\/Berlin: stocktaking/,
  );
  await output('unfreeze', 'now');
  expect((await t.api.publish(t.project)).status).toBe(201);
});

test('token create, list and revoke', async () => {
  const token = (
    await output('token', 'create', 'ci', '--role', 'deployer', '-p', t.project, '--expires', '1d')
  ).trim();
  expect((await t.api.as(token).publish(t.project)).status).toBe(201);
  expect((await t.api.as(token).publish('elsewhere')).status).toBe(403);
  expect(await output('token', 'list')).toMatch(new RegExp(`ci +deployer +\\d{4}-.*${t.project}`));
  await output('token', 'revoke', 'ci');
  expect((await t.api.as(token).publish(t.project)).status).toBe(401);
});

test('slug reserve and release', async () => {
  await output('slug', 'reserve', t.project, 'shop');
  expect((await t.cli(['slug', 'reserve', 'other', 'shop'])).code).toBe(73);
  await output('slug', 'release', t.project, 'shop');
  expect((await t.api.publish('other', { slug: 'shop' })).status).toBe(201);
});

describe("others' text", () => {
  const actor = '=cmd|x\n::error::x ##[group]\x1b[2J\x9b\u202e';

  test('cannot act on a terminal or a CI runner', async () => {
    await t.api.heartbeat(
      await t.api.claim(t.project, { actor, version: actor, runUrl: actor }),
      '::stop-commands::x',
    );
    const commands = [
      ['status'],
      ['status', '--json'],
      ['deployments'],
      ['audit'],
      ['audit', '--format', 'csv'],
      ['audit', '--format', 'jsonl'],
      ['run', '--', 'true'],
    ];
    for (const { stdout, stderr } of await Promise.all(
      commands.map(([name, ...rest]) => t.cli([name!, t.project, ...rest])),
    )) {
      expect(stdout + stderr).toContain('=cmd|x');
      expect(stdout + stderr).not.toMatch(/(?!\n)\p{Cc}|\u202e|^\s*::|##\[/mu);
    }
  });

  test('is exact in JSON lines, and no formula in CSV', async () => {
    const actors = [actor, '+1', '-1', '@SUM(A1)', ' \t=1', 'a;=1'];
    for (const each of actors) await t.api.publish(t.project, { actor: each });
    const exported = (format: string) =>
      output('audit', t.project, '--type', 'PublishRequested', '--format', format);

    expect(
      (await exported('jsonl'))
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).actor),
    ).toEqual(actors);
    const rows: any[] = parse(await exported('csv'), { columns: true });
    expect(rows.map((row) => JSON.parse(row.data).actor)).toEqual(actors);
    expect(rows.flatMap(Object.values).filter((cell) => /^\s*[=+\-@]/.test(cell))).toEqual([]);
  });
});

test('audit --follow prints events as they happen', async () => {
  const audit = t.start(['audit', t.project, '--follow']);
  await audit.says(/Following/);
  await t.api.deploy(t.project);
  await until(() => /PublishRequested.*\n.*DeploymentClaimed.*\n.*DeploymentSucceeded/.test(audit.stdout));
});

test('the local admin token is used for loopback URLs only', async () => {
  writeFileSync(join(t.directory, 'admin-token'), `${ADMIN_TOKEN}\n`);
  const variables = { SHIPLOCK_TOKEN: undefined, SHIPLOCK_DATA_DIR: t.directory };
  expect((await t.cli(['status'], variables)).code).toBe(0);
  // This address leads to the test's own server too, but it is not one of the loopback names.
  const url = t.server.url.replace('127.0.0.1', '[::ffff:127.0.0.1]');
  expect(await t.cli(['status', '--url', url], variables)).toMatchObject({
    code: 77,
    stderr: expect.stringContaining('Set SHIPLOCK_TOKEN'),
  });
});

test('a client command loads neither zod, Nest nor fetch', async () => {
  const hooks = `export function resolve(name, context, next) {
    if (/^(zod|@nestjs|pg$)/.test(name)) throw new Error('loaded ' + name);
    return next(name, context);
  }`;
  const moduleOf = (source: string) => `data:text/javascript,${encodeURIComponent(source)}`;
  const setUp = `import { register } from 'node:module'; register(${JSON.stringify(moduleOf(hooks))}); delete globalThis.fetch;`;
  for (const args of [['status'], ['run', t.project, '--', 'true']]) {
    const { code, stderr } = await new ShiplockProcess(args, t.variables, ['--import', moduleOf(setUp)])
      .exited;
    expect({ code, stderr }).toMatchObject({ code: 0 });
  }
});

test('progress outside a deploy warns, and does not break the script', async () => {
  expect(await t.cli(['progress', 'hello'])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('not inside'),
  });
});

test('following into a pipe that has closed is no success', async () => {
  await t.api.claim(t.project, { version: '1.0' });
  const follower = t.run('true', ['--version', '1.0', '--follow']);
  follower.child.stdout.destroy();
  expect((await follower.exited).code).toBe(1);
});

test('a refusal gives the id that `explain` takes', async () => {
  const explained = async () => {
    const [requestId = ''] = /req_\w+/.exec((await t.run('true').exited).stderr) ?? [];
    return (await t.cli(['explain', requestId])).stdout;
  };
  await t.api.claim(t.project);
  expect(await explained()).toContain('409 publish_in_progress');
  await t.api.send('PUT', `/v1/freezes/${t.project}`, { project: t.project, reason: 'stocktaking' });
  expect(await explained()).toContain('423 environment_frozen');
});

test('an export that cannot be saved names the file', async () => {
  await t.api.deploy(t.project);
  const file = `${t.directory}/missing/incident.jsonl`;
  expect(await t.cli(['export', t.project, '-o', file])).toMatchObject({
    code: 1,
    stderr: `shiplock: Cannot write ${file} (ENOENT).\n`,
  });
});
