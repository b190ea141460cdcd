import { noticeText } from '../../src/server/delivery/webhooks/notice-text.js';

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
