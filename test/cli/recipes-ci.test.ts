import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BRANCH_NAMES } from './branch-names.js';
import { execute } from './execute.js';
import { SHIPLOCK, useServer } from './fixture.js';

const t = useServer();

/** Runs the `shiplock run` line of a file in a shell, as a CI job would. */
function job(file: string, variables: object, line = /shiplock run[^]*deploy\.sh/) {
  const script = line
    .exec(readFileSync(file, 'utf8'))![0]
    .replace(/\s+/g, ' ')
    .replace('shiplock run shop', `${SHIPLOCK} run ${t.project}`);
  writeFileSync(join(t.directory, 'deploy.sh'), '#!/bin/sh\necho "$SHIPLOCK_ENVIRONMENT"', { mode: 0o755 });
  return execute(t, ['sh', '-c', script], variables, t.directory);
}

const github = (number: number, workflow = 'deploy.yml', ref = 'refs/heads/main') =>
  job('examples/recipes/github-actions.yml', {
    GITHUB_ACTIONS: 'true',
    GITHUB_SHA: `commit-${number}`,
    GITHUB_RUN_NUMBER: number,
    GITHUB_WORKFLOW_REF: `acme/shop/.github/workflows/${workflow}@${ref}`,
  });
const gitlab = (number: number, projectId = 42) =>
  job('examples/recipes/gitlab-ci.yml', {
    GITLAB_CI: 'true',
    CI_COMMIT_SHA: `${projectId}-${number}`,
    CI_PIPELINE_IID: number,
    CI_PROJECT_ID: projectId,
  });
const DEPLOYED = { code: 0, stdout: 'production\n' };

test.each([
  ['GitHub', github, 'github:acme/shop/.github/workflows/deploy.yml'],
  ['GitLab', gitlab, 'gitlab:42'],
])(
  'the %s recipe deploys, skips the loser of a race, and fails a far older pipeline',
  async (_, pipeline, counter) => {
    expect(await pipeline(300)).toMatchObject(DEPLOYED);
    expect(await t.latest()).toMatchObject({ sequence: 300, counter });
    expect(await pipeline(299)).toMatchObject({ code: 0, stdout: '' });
    expect(await pipeline(7)).toMatchObject({ code: 79, stdout: '' });
  },
);

test('a renamed workflow starts again at 1, and deploys', async () => {
  expect(await github(1195)).toMatchObject(DEPLOYED);
  expect(await github(1, 'release.yml')).toMatchObject(DEPLOYED);
  expect(await github(2, 'release.yml')).toMatchObject(DEPLOYED);
  expect((await t.api.environment(t.project)).live.version).toBe('commit-2');
});

test('the runs of one workflow share a counter, whatever their ref', async () => {
  await github(8);
  expect(await github(7, 'deploy.yml', 'refs/tags/shop@1.0')).toMatchObject({ code: 0, stdout: '' });
});

test("a number that is not the run's gets no counter, and --counter wins", async () => {
  const variables = {
    GITHUB_ACTIONS: 'true',
    GITHUB_RUN_NUMBER: '8',
    GITHUB_WORKFLOW_REF: 'a/b/c.yml@refs/heads/main',
  };
  await t.run('true', ['--sequence', '9'], variables).exited;
  expect(await t.latest()).toMatchObject({ sequence: 9, counter: null });
  await t.run('true', ['--sequence', '8', '--counter', 'builds'], variables).exited;
  expect(await t.latest()).toMatchObject({ sequence: 8, counter: 'builds' });
});

test('workflows with very long paths keep counters of their own', async () => {
  expect(await github(9, `${'a'.repeat(300)}.yml`)).toMatchObject(DEPLOYED);
  expect(await github(1, `${'a'.repeat(301)}.yml`)).toMatchObject(DEPLOYED);
});

test.each([
  ['push', true],
  ['web', true],
  ['schedule', false],
  ['trigger', false],
])('the rule of the GitLab recipe, for the source %s, gives %s', (source, runs) => {
  const recipe = readFileSync('examples/recipes/gitlab-ci.yml', 'utf8');
  const [, pattern] = /- if: .* && \$CI_PIPELINE_SOURCE =~ \/(.*)\/$/m.exec(recipe)!;
  expect(new RegExp(pattern!).test(source)).toBe(runs);
});

test.each(BRANCH_NAMES)('the preview recipe takes the branch %j as text', async (branch) => {
  expect(
    await job('docs/recipes.md', { GITHUB_HEAD_REF: branch }, /shiplock run .*preview.*deploy\.sh/),
  ).toMatchObject({
    code: 0,
    stdout: `preview/${branch.toLowerCase()}\n`,
  });
  expect(existsSync(join(t.directory, 'ran'))).toBe(false);
});
