import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { inert, shellWord } from '../../src/cli/output.js';
import { BRANCH_NAMES } from './branch-names.js';
import { execute } from './execute.js';
import { SHIPLOCK, useServer } from './fixture.js';

const t = useServer();

test.each(BRANCH_NAMES)(
  'the environment %j is text in every output, and in the suggested rollback',
  async (environment) => {
    await t.api.deploy(t.project, { environment, version: environment });
    await t.api.deploy(t.project, { environment, version: 'v2' });
    const commands = [
      ['status'],
      ['audit', '--format', 'csv'],
      ['status', '--json'],
      ['deployments'],
      ['watch'],
      ['explain'],
      ['export'],
    ];
    const exits = await Promise.all(
      commands.map(([name, ...rest]) => t.cli([name!, t.project, '-e', environment, ...rest])),
    );
    for (const { code, stdout } of exits) {
      expect(code).toBe(0);
      expect(stdout).toContain(environment.slice(0, 5));
      expect(stdout).not.toMatch(/\p{Bidi_Control}/u);
    }

    const rows: any[] = parse(exits[1]!.stdout, { columns: true });
    expect(rows[0].environment.replace(/^'(?==)/, '')).toBe(inert(environment.toLowerCase()));
    expect(rows[0].environment).not.toMatch(/^=/);

    const [, pasted] = /shiplock( run .* -- )YOUR_DEPLOY_COMMAND/.exec(exits[0]!.stdout)!;
    expect((await execute(t, ['bash', '-c', `${SHIPLOCK}${pasted}true`])).code).toBe(0);
    expect(await t.latest()).toMatchObject({
      environment: environment.toLowerCase(),
      version: environment,
      status: 'succeeded',
    });
    expect(existsSync(join(t.directory, 'ran'))).toBe(false);
  },
);

test('a token for a branch with a comma reaches no other environment', async () => {
  const { stdout } = await t.cli([
    'token',
    'create',
    'preview',
    '--role',
    'deployer',
    '-e',
    'fix,production',
  ]);
  const preview = t.api.as(stdout.trim());
  expect((await preview.publish(t.project, { environment: 'fix,production' })).status).toBe(201);
  expect((await preview.publish(t.project)).status).toBe(403);
});

test('a shell reads each printed word as the text that it stands for', () => {
  const unit = fc.constantFrom(...`'"\\$\`!#[]()*?~=;&| aö😀\n\t\x1b\u202e`, '##[', '$(echo x)');
  const texts = fc.sample(fc.string({ unit }), { seed: 1, numRuns: 500 });
  const script = inert(`printf '%s\\0' ${texts.map(shellWord).join(' ')}`);
  const printed = execFileSync('bash', ['-c', script], {
    encoding: 'utf8',
    env: { ...process.env, LC_ALL: 'C' },
  });
  expect(printed.split('\0').slice(0, -1)).toEqual(texts);
});
