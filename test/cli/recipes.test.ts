import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { describeIf } from '../support/database.js';
import { SHIPLOCK, UNTIL_GO, useServer } from './fixture.js';

const t = useServer();

function execute(file: string, args: string[], variables: object = {}, cwd?: string) {
  return new Promise<{ code: unknown; stdout: string }>((resolve) => {
    const child = execFile(
      file,
      args,
      { cwd, env: { ...process.env, ...t.variables, ...variables } },
      (error, stdout) => resolve({ code: error?.code ?? 0, stdout }),
    );
    t.cleanUp(() => child.kill());
  });
}

test.each(['github-actions.yml', 'gitlab-ci.yml'])(
  'the line in %s deploys, and skips an older pipeline',
  async (file) => {
    const [line] = /shiplock run[^]*deploy\.sh/.exec(readFileSync(`examples/recipes/${file}`, 'utf8'))!;
    const script = line.replace(/\s+/g, ' ').replace('shiplock run shop', `${SHIPLOCK} run ${t.project}`);
    writeFileSync(join(t.directory, 'deploy.sh'), '#!/bin/sh\necho deployed', { mode: 0o755 });
    const pipeline = (number: string) =>
      execute('sh', ['-c', script], { GITHUB_RUN_NUMBER: number, CI_PIPELINE_IID: number }, t.directory);
    expect(await pipeline('8')).toEqual({ code: 0, stdout: 'deployed\n' });
    expect(await pipeline('7')).toEqual({ code: 0, stdout: '' });
  },
);

describeIf(
  ['curl', 'jq'].every((tool) => which.sync(tool, { nothrow: true })),
  'curl.sh',
  () => {
    const deploy = (script: string) =>
      execute('bash', ['examples/recipes/curl.sh', t.project, '1.0', 'sh', '-c', script], {
        LEASE_SECONDS: '19',
      });

    test.each([
      [0, 'succeeded'],
      [3, 'failed'],
    ])('reports exit code %d as %s', async (code, status) => {
      expect((await deploy(`exit ${code}`)).code).toBe(code);
      expect((await t.latest()).status).toBe(status);
    });

    test('keeps a rival out, and stops on a cancel', async () => {
      const first = deploy(UNTIL_GO);
      await t.untilLines('began');
      expect(await deploy('echo deployed')).toEqual({ code: 75, stdout: '' });
      await t.api.cancel({ deployment: await t.latest() });
      expect((await first).code).toBe(80);
      expect((await t.latest()).status).toBe('cancelled');
    });
  },
);

test('backend.mjs deploys once for three clicks, and tells no one of a failure', async () => {
  const clicks = `
    import { publishApp } from './examples/recipes/backend.mjs';
    let answered = 0;
    async function deploy() {
      while (answered < 2) await new Promise((resolve) => setTimeout(resolve, 10));
      return 'https://shop.example.com';
    }
    const click = () => publishApp({ app: '${t.project}', slug: '${t.project}', version: '1' }, deploy).finally(() => answered++);
    console.log(JSON.stringify(await Promise.all([click(), click(), click()])));
  `;
  const { stdout } = await execute(process.execPath, ['--input-type=module', '-e', clicks]);
  expect(
    JSON.parse(stdout)
      .map(({ state }: any) => state)
      .sort(),
  ).toEqual(['published', 'publishing', 'publishing']);
  expect(await t.latest()).toMatchObject({ status: 'succeeded', url: 'https://shop.example.com' });
});
