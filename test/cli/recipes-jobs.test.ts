// Runs the scripts of the recipes for several jobs, with the client package that the server offers.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'yaml';
import { useGithubRunner } from '../support/github-runner.js';
import { AUDIENCE, githubClaims, gitlabClaims, useProvider } from '../support/oidc-provider.js';
import { execute } from './execute.js';
import { useServer } from './fixture.js';

const { provider, variables: settings } = useProvider(
  (issuer) => `identity:
    - { name: ci, issuer: '${issuer}', audience: '${AUDIENCE}', grants: [{ when: { ref: '*main' }, role: deployer }] }`,
);
const github = useGithubRunner((aud) => provider.jwt(githubClaims({ aud })));
const t = useServer(settings);
const prefix = mkdtempSync(join(tmpdir(), 'shiplock-runner-'));
afterAll(() => rmSync(prefix, { recursive: true }));

const recipe = (name: string) => parse(readFileSync(`examples/recipes/${name}.yml`, 'utf8'));
const { jobs, permissions } = recipe('github-actions-jobs');
const gitlab = recipe('gitlab-ci-jobs');
const installStep = (job: any) => job.steps.find(({ name }: any) => name === 'Install Shiplock').run;

function shell(script: string, variables: object = {}) {
  const runner = {
    PATH: `${prefix}/bin:${process.env.PATH}`,
    SHIPLOCK_TOKEN: undefined,
    SHIPLOCK_DATA_DIR: t.directory,
    SHIPLOCK_AUDIENCE: AUDIENCE,
    RUNNER_TEMP: t.directory,
    TMPDIR: t.directory,
    npm_config_prefix: prefix,
    npm_config_cache: join(prefix, 'cache'),
    npm_config_offline: 'true',
  };
  const text = script.replace('claim shop', `claim ${t.project}`);
  return execute(t, ['bash', '-e', '-c', text], { ...runner, ...variables }, t.directory);
}

function writeScripts(deploy: string, smokeTest: string) {
  for (const [name, text] of Object.entries({ 'deploy.sh': deploy, 'smoke-test.sh': smokeTest }))
    writeFileSync(join(t.directory, name), `#!/bin/sh\necho ${name} >> ran\n${text}`, { mode: 0o755 });
}

const staging = () => t.api.environment(t.project, 'staging');
const valueIn = (file: string) => readFileSync(join(t.directory, file), 'utf8').trim().split('=')[1]!;

test('the recipes install the client from the server', async () => {
  const [forGitHub, forGitLab] = [installStep(jobs.deploy), gitlab['.shiplock'].before_script];
  for (const job of [jobs.test, jobs.release, recipe('github-actions').jobs.deploy])
    expect(installStep(job)).toBe(forGitHub);
  expect(recipe('gitlab-ci').deploy.before_script).toEqual(forGitLab);
  for (const script of [forGitHub, forGitLab.join('\n')]) {
    rmSync(join(prefix, 'bin'), { recursive: true, force: true });
    expect(await shell(`${script}\n"${prefix}/bin/shiplock" serve`)).toMatchObject({
      code: 64,
      stderr: expect.stringMatching(/^shiplock: .*To get the server.*\n$/m),
    });
  }
}, 60_000);

describe('on GitHub', () => {
  /** `cancelled` cancels the workflow after its first job. */
  async function workflow(number: number, { cancelled = false } = {}) {
    const context: Record<string, string> = {};
    const output = `output-${number}`;
    async function step(job: any) {
      const env = Object.entries<string>(job.env ?? {}).map(([name, text]) => [
        name,
        context[text.slice(4, -3)],
      ]);
      const variables = { GITHUB_ACTIONS: 'true', GITHUB_RUN_NUMBER: number, GITHUB_SHA: `commit-${number}` };
      const { code } = await shell(job.run, {
        ...variables,
        ...(permissions['id-token'] === 'write' && github.variables),
        GITHUB_OUTPUT: output,
        ...Object.fromEntries(env),
      });
      return code === 0 ? 'success' : 'failure';
    }
    const claimed = await step(jobs.deploy.steps.at(-2));
    const handle = valueIn(output);
    if (handle === '') return [claimed];
    context['steps.claim.outputs.handle'] = context['needs.deploy.outputs.handle'] = handle;
    const deployed = await step(jobs.deploy.steps.at(-1));
    const tested =
      deployed === 'failure' ? 'skipped' : cancelled ? 'cancelled' : await step(jobs.test.steps.at(-1));
    context["join(needs.*.result, ' ')"] = `${deployed} ${tested}`;
    return [deployed, tested, await step(jobs.release.steps.at(-1))];
  }

  test('no other pipeline deploys before the tests, and an older one is skipped', async () => {
    writeScripts(
      '',
      `env -i PATH="$PATH" SHIPLOCK_URL="$SHIPLOCK_URL" SHIPLOCK_TOKEN=${t.api.token} shiplock run ${t.project} -e staging -- true; [ $? = 75 ]`,
    );
    expect(await workflow(8)).toEqual(['success', 'success', 'success']);
    expect(await workflow(7)).toEqual(['success']);
    expect(t.lines('ran')).toEqual(['deploy.sh', 'smoke-test.sh']);
    expect(await staging()).toMatchObject({
      current: null,
      live: { version: 'commit-8', verified: { repository: 'acme/shop' } },
      liveUncertain: null,
    });
  });

  test.each([
    ['a failed deploy', 'exit 1', '', false, 'failed'],
    ['failed tests', '', 'exit 1', false, 'failed'],
    ['a cancel', '', '', true, 'cancelled'],
  ])(
    'after %s the claim is free, and the version is not live',
    async (_, deploy, tests, cancelled, because) => {
      writeScripts(deploy, tests);
      expect((await workflow(1, { cancelled })).at(-1)).toBe('success');
      expect(await staging()).toMatchObject({ current: null, live: null, liveUncertainBecause: because });
    },
  );
});

describe('on GitLab', () => {
  // Without GITLAB_CI, which would make each step wait for a runner's cancel.
  async function job(lines: string[], variables: object = {}) {
    const [name] = Object.keys(gitlab['.shiplock'].id_tokens);
    const jwt = await provider.jwt(gitlabClaims());
    return (await shell(lines.join('\n'), { CI_PIPELINE_IID: 3, [name!]: jwt, ...variables })).code;
  }
  const { after_script: afterScript } = gitlab['.shiplock'];

  async function claimAndDeploy() {
    writeScripts('', '');
    expect(await job(gitlab.claim.script)).toBe(0);
    const dotenv = { HANDLE: valueIn(gitlab.claim.artifacts.reports.dotenv) };
    expect(
      await job([...gitlab.deploy.script, ...afterScript], { ...dotenv, CI_JOB_STATUS: 'success' }),
    ).toBe(0);
    return dotenv;
  }

  test('the version is live once the last job has run', async () => {
    const dotenv = await claimAndDeploy();
    expect(await job(gitlab.test.script, dotenv)).toBe(0);
    expect((await staging()).live).toBeNull();
    expect(await job(gitlab.release.script, dotenv)).toBe(0);
    expect(await staging()).toMatchObject({
      current: null,
      live: { sequence: 3, verified: { repository: 'acme/api' } },
    });
  });

  test.each([
    ['failed', gitlab['release-failed'].script],
    ['cancelled', afterScript],
  ])('a %s pipeline frees the claim, and has nothing to do if it got none', async (because, script) => {
    expect(await job(script, { HANDLE: '', CI_JOB_STATUS: 'canceled' })).toBe(0);
    expect(await job(script, { ...(await claimAndDeploy()), CI_JOB_STATUS: 'canceled' })).toBe(0);
    expect(await staging()).toMatchObject({ current: null, live: null, liveUncertainBecause: because });
  });
});
