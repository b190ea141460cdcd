import { noticeText } from '../../src/server/delivery/webhooks/notice-text.js';
import { BRANCH_NAMES } from '../cli/branch-names.js';

const notice = (type: string, data: object, deployment: object = {}) =>
  noticeText(
    { type, project: 'shop', environment: 'production', actor: null, principal: 'admin', data } as any,
    { kind: 'deploy', version: null, claimedAt: '2027-03-01T12:00:00.000Z', ...deployment } as any,
  );

test("users' text cannot mention, link, format or add lines", () => {
  const error = '` <!channel> @here <https://a.example|docs> www.example.com &lt;\n*Deploy succeeded*\u202E';
  const text = notice('DeploymentFailed', { error }, { version: '<@U123>' });
  expect(text).not.toMatch(/[<>\n\u202E]|@\w|:\/\/|\.[a-z]{2}/);
  expect(text.replaceAll('\u200B', '')).toBe(
    "Deploy `&lt;@U123&gt;` of `shop` in `production` failed: `' &lt;!channel&gt; @here " +
      '&lt;https://a.example|docs&gt; www.example.com &amp;lt; *Deploy succeeded*`.',
  );
});

test('a long error keeps its end, and a version is left as it is', () => {
  const text = notice('DeploymentFailed', { error: `${'log '.repeat(900)}disk full` }, { version: '1.20.3' });
  expect(text).toMatch(/^Deploy `1\.20\.3` .{300,400}disk full`\.$/);
});

test.each([
  ['DeploymentAbandoned', { reason: 'silent' }, 'its holder went silent. It may have been applied in part.'],
  ['DeploymentAbandoned', { reason: 'never_started' }, 'no orchestrator started it. Nothing was deployed.'],
  ['DeploymentAbandoned', { reason: 'forced', note: 'stuck' }, 'was force-released by `admin`: `stuck`.'],
  ['DeploymentSuperseded', { reason: 'replaced' }, 'gave way to a newer request.'],
  ['DeploymentCancelled', { reason: 'wrong branch' }, 'was cancelled: `wrong branch`.'],
])('%s with %j', (type, data, ending) => {
  expect(notice(type, data).slice(-ending.length)).toBe(ending);
});

test.each([
  [
    'DeploymentCancelled',
    { reason: 'wrong branch' },
    'deploy',
    'It had started, so what is live is uncertain.',
  ],
  ['DeploymentAbandoned', { reason: 'forced' }, 'destroy', 'It had started, so what is live is uncertain.'],
  ['DeploymentCancelled', {}, 'task', 'was cancelled. It may have been applied in part.'],
])('%s with %j of a %s that had started says what may be left', (type, data, kind, ending) => {
  expect(notice(type, data, { kind, startedAt: '2027-03-01T12:00:00.000Z' }).slice(-ending.length)).toBe(
    ending,
  );
});

test.each([
  ['newer', 'sequence 2 of counter `ci` is below 24, which deployment dep_1 has'],
  ['rerun', 'has run before, and deployment dep_1 came after it'],
  ['rollback', 'would undo deployment dep_1, a rollback that came after sequence 24'],
])('an outdated request with the cause %s says why', (cause, words) => {
  const outdated = { cause, sequence: 2, newerSequence: 24, counter: 'ci', deploymentId: 'dep_1' };
  expect(notice('PublishRejected', { code: 'outdated', outdated })).toContain(words);
});

test('a deployment is named after its own actor, and a rollback gives its reason', () => {
  const item = {
    type: 'DeploymentSucceeded',
    project: 'shop',
    environment: 'e',
    actor: 'other',
    principal: 'ci',
    data: {},
  };
  const rollback = {
    kind: 'deploy',
    version: 'v1',
    actor: 'ana',
    principal: 'deploys',
    rollbackTo: 'dep_1',
    rollbackReason: 'outage',
  };
  expect(noticeText(item as any, rollback as any)).toBe(
    'Rollback to `v1` of `shop` in `e` by `ana` via token `deploys` succeeded. The reason for the rollback: `outage`.',
  );
});

test.each(BRANCH_NAMES)('the environment %j stays inside its code span', (environment) => {
  const item = { type: 'PublishRequested', project: 'shop', environment, principal: 'ci', data: {} };
  expect(noticeText(item as any, null)).toMatch(
    /^A publish of `shop` in `[^`<>\p{Bidi_Control}]+` was requested\.$/u,
  );
});

const override = { version: 'v2', principal: 'root', override: 'hotfix <!here>' };

test.each(['DeploymentSucceeded', 'DeploymentFailed', 'DeploymentCancelled'])(
  '%s says that it was an override or a rollback, and why',
  (type) => {
    expect(notice(type, {}, override)).toMatch(/by `root` .* an admin's override: `hotfix &lt;!here&gt;`\.$/);
    expect(notice(type, {}, { rollbackTo: 'dep_1', rollbackReason: 'outage' })).toMatch(
      /^Rollback .*: `outage`\.$/,
    );
  },
);

test('an override names each rule that it skips', () => {
  const passed = ['approvals', 'after'].map((rule) => ({ policy: 'prod', rule }));
  expect(notice('PolicyOverridden', { reason: 'hotfix', passed }, override)).toBe(
    'Deploy `v2` of `shop` in `production` by `root` skips the rule `approvals` of the policy `prod` and ' +
      "the rule `after` of the policy `prod`, by an admin's override: `hotfix`.",
  );
});

test('a request for approval says whom it waits for, unless it is settled', () => {
  const needs = [
    { policy: 'prod', count: 2, from: ['ana', 'bo'] },
    { policy: 'all', count: 1, from: null },
  ];
  const text = (state: string) =>
    notice('ApprovalRequested', { needs }, { principal: 'ci', approval: { state } });
  expect(text('pending')).toBe(
    'Deploy of `shop` in `production` by `ci` waits for 2 approvals from `ana` or `bo` (policy `prod`), ' +
      'and 1 approval from anyone else who may deploy there (policy `all`).',
  );
  expect(text('approved')).toMatch(/needed 2 approvals .* does not wait for that any more\.$/);
});
