import { readIncident } from '../../src/replay/index.js';
import { CSV_HEADING } from '../../src/wording/audit-rows.js';

const time = (minute: number) => `2026-03-04T10:${String(minute).padStart(2, '0')}:00Z`;
const minuteOf = (at?: number) => (at! - Date.parse(time(0))) / 60_000;

/** Each deploy as `project environment version actor start-end status`, with times in minutes. */
function read(log: unknown) {
  const text = typeof log === 'string' ? log : JSON.stringify(log, null, 2);
  const { requests, reading } = readIncident(text, { durationSeconds: 60 });
  const deploys = requests.map(({ at, project, environment, request: { version, actor }, observed }) =>
    [project, environment, version, actor, `${minuteOf(at)}-${minuteOf(observed.endedAt)}`, observed.status]
      .filter(Boolean)
      .join(' '),
  );
  return [reading!.format, ...deploys];
}

test("GitHub's workflow runs: each workflow is an environment, and a second attempt starts anew", () => {
  const run = (
    sha: string,
    file: string,
    [created, started, updated]: number[],
    conclusion: string | null,
  ) => ({
    name: `Run of ${sha}`,
    path: `.github/workflows/${file}`,
    head_sha: sha,
    status: conclusion ? 'completed' : 'in_progress',
    conclusion,
    pull_requests: [{ number: 1 }],
    created_at: time(created!),
    run_started_at: time(started!),
    updated_at: time(updated!),
    actor: { login: 'pusher' },
    triggering_actor: { login: 'starter' },
    repository: { name: 'shop', full_name: 'acme/shop' },
  });
  const runs = [
    run('d', 'deploy.yml', [30, 30, 30], null),
    run('c', 'deploy.yml', [20, 20, 20], 'skipped'),
    run('b', 'test.yml', [11, 11, 12], 'startup_failure'),
    run('a', 'deploy.yml', [0, 10, 15], 'success'),
  ];
  expect(read({ total_count: 4, workflow_runs: runs })).toEqual([
    'GitHub workflow runs',
    'acme/shop deploy.yml a starter 10-15 succeeded',
    'acme/shop test.yml b starter 11-12 failed',
    'acme/shop deploy.yml d starter 30-31 succeeded',
  ]);
});

test('gh run list --json, where runs of one second are listed newest first', () => {
  const run = (headSha: string, conclusion: string, status = 'completed') => ({
    conclusion,
    headSha,
    startedAt: time(1),
    status,
    updatedAt: time(3),
    url: 'https://github.com/acme/shop/actions/runs/7',
    workflowName: 'Deploy',
  });
  expect(read([run('c', '', 'queued'), run('a', 'failure'), run('b', 'cancelled')])).toEqual([
    'GitHub workflow runs',
    'acme/shop deploy b 1-3 cancelled',
    'acme/shop deploy a 1-3 failed',
  ]);
});

test("GitHub's deployments, whose last update is not their end", () => {
  const deployment = {
    sha: 'a',
    environment: 'staging',
    creator: { login: 'bot' },
    created_at: time(1),
    updated_at: time(50),
    statuses_url: 'https://api.github.com/repos/acme/shop/deployments/1/statuses',
    repository_url: 'https://api.github.com/repos/acme/shop',
  };
  expect(read([deployment])).toEqual(['GitHub deployments', 'acme/shop staging a bot 1-2 succeeded']);
});

test("GitLab's deployments, with a job, with a job that never ran, and with none", () => {
  const deployment = (iid: number, status: string, deployable: object | null) => ({
    iid,
    sha: `s${iid}`,
    status,
    created_at: time(iid * 10),
    environment: { id: 9, name: 'review/a' },
    user: { name: 'Some One', username: 'one', state: 'active' },
    deployable,
  });
  expect(
    read([
      deployment(1, 'created', { status: 'failed', started_at: time(12), finished_at: time(14) }),
      deployment(2, 'canceled', { status: 'canceled', started_at: null, finished_at: time(59) }),
      deployment(3, 'failed', null),
    ]),
  ).toEqual([
    'GitLab deployments',
    'project review/a s1 one 12-14 failed',
    'project review/a s3 one 30-31 failed',
  ]);
});

test("GitLab's jobs, which have a status of their own beside their pipeline's", () => {
  const job = (name: string, status: string, started_at: string | null) => ({
    name,
    stage: 'deploy',
    status,
    created_at: time(0),
    started_at,
    finished_at: started_at && time(5),
    artifacts: [{ size: 1 }],
    commit: { id: 'a', created_at: time(0) },
    pipeline: { id: 6, project_id: 12, status: 'failed' },
    project: { ci_job_token_scope_enabled: false },
    user: { username: 'one' },
  });
  const jobs = [job('to-production', 'manual', null), job('to-staging', 'success', time(2))];
  const expected = ['GitLab jobs', '12 to-staging a one 2-5 succeeded'];
  expect(read(jobs)).toEqual(expected);
  expect(read(jobs.map((each) => JSON.stringify(each, null, 2)).join('\n'))).toEqual(expected);
});

test('helm history, as JSON and as its table', () => {
  const revisions = ['superseded', 'failed', 'deployed'].map((status, index) => ({
    revision: index + 9,
    updated: `2026-03-04T11:0${index * 2}:00.000000001+01:00`,
    status,
    chart: 'shop-1.0.0',
    app_version: '1.0',
  }));
  const table = revisions.map(
    ({ revision, status }, index) =>
      `${revision}  \tWed Mar  4 10:0${index * 2}:00 2026\t${status} \tshop-1.0.0`,
  );
  const expected = [
    'Helm history',
    'release production 9 0-1 succeeded',
    'release production 10 2-3 failed',
    'release production 11 4-5 succeeded',
  ];
  expect(read(revisions)).toEqual(expected);
  expect(read(['REVISION\tUPDATED \tSTATUS \tCHART', ...table].join('\n'))).toEqual(expected);
});

test('a Helm revision that failed stays a failure once it is superseded', () => {
  const revisions = ['Release "failed" failed: timed out', 'Upgrade complete'].map((description, index) => ({
    revision: index + 1,
    updated: time(index * 2),
    status: 'superseded',
    chart: 'shop-1.0.0',
    description,
  }));
  expect(read(revisions).slice(1)).toEqual([
    'release production 1 0-1 failed',
    'release production 2 2-3 succeeded',
  ]);
});

test("Render's and Netlify's deploys", () => {
  const deploy = { commit: { id: 'a' }, status: 'deactivated', createdAt: time(1), finishedAt: time(4) };
  expect(read([{ deploy, cursor: 'x' }])).toEqual(['Render deploys', 'service production a 1-4 succeeded']);
  const site = { site_id: 's', deploy_url: 'u', name: 'shop', branch: 'main', commit_ref: 'a' };
  expect(read([{ ...site, state: 'error', created_at: time(1), deploy_time: 120 }])).toEqual([
    'Netlify deploys',
    'shop main a 1-3 failed',
  ]);
});

describe("psql's table", () => {
  const TABLE = [
    'shop=# select started_at, service, error, status from deploys;',
    '       started_at       | service |   error    | status ',
    '------------------------+---------+------------+--------',
    ' 2026-03-04 10:01:00+00 | shop    | "a | b    +| failed',
    '                        |         | went wrong | ',
    ' 2026-03-04 10:05:00+00 | shop    |            | ok',
    '(2 rows)',
    '',
    'Time: 0.412 ms',
  ];
  const boxed = TABLE.map((line) => (/\||--/.test(line) ? `│${line.replaceAll('|', '│')}` : line));

  test.each([
    ['plain', TABLE],
    ['drawn with boxes', boxed],
  ])('%s, with a value that has a bar, a quote and two lines', (_style, lines) => {
    const text = lines.join('\n');
    expect(read(text)).toEqual([null, 'shop production 1-2 failed', 'shop production 5-6 succeeded']);
    expect(readIncident(text).requests[0]!.observed.error).toMatch(/^"a . b\nwent wrong$/);
  });

  test('keeps a plus that ends the last value of a row', () => {
    const rows = [` ${time(1)} | a+| shop    | c++`, '                      | b |         | '];
    const text = ['          at          | x | project | version', '----------+---', ...rows].join('\n');
    expect(read(text)).toEqual([null, 'shop production c++ 1-2 succeeded']);
  });

  test('is refused if its footer counts other rows', () => {
    expect(() => read(TABLE.toSpliced(5, 1).join('\n'))).toThrow(
      'Line 6: The footer counts 2 rows, and the table has 1.',
    );
  });
});

test.each([
  [
    `${CSV_HEADING.join()}\n1,${time(1)},PublishRequested,shop,production,0,a,b,c,d,{}`,
    /audit log.*shiplock export/,
  ],
  [
    [{ state: 'success', created_at: time(1), deployment_url: 'u', repository_url: 'u' }],
    /statuses of a GitHub/,
  ],
  [{ builds: [{}], releases: [{}] }, /several lists, such as ".builds" and ".releases"/],
  [{ total_count: 0, workflow_runs: [] }, /has no rows/],
])('what is not a list of deploys is refused: %#', (log, cause) => expect(() => read(log)).toThrow(cause));
