import { readSettings } from '../../src/server/settings.js';

const secret = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;
const url = 'https://hooks.example/private';

test('nothing is sent unless a URL is set', () => {
  expect(readSettings({ SHIPLOCK_WEBHOOK_URLS: ' ', SHIPLOCK_WEBHOOK_SECRET: secret }).delivery).toEqual({});
});

test('a list may use commas, spaces and lines, and a repeated URL counts once', () => {
  const { webhooks } = readSettings({
    SHIPLOCK_WEBHOOK_URLS: `${url}, ${url}/2\n${url},`,
    SHIPLOCK_WEBHOOK_SECRET: secret,
  }).delivery;
  expect(webhooks?.urls).toEqual([url, `${url}/2`]);
});

test.each([
  [{ SHIPLOCK_WEBHOOK_URLS: url }, 'SHIPLOCK_WEBHOOK_SECRET must be set along with'],
  [{ SHIPLOCK_ORCHESTRATOR_URL: url }, 'SHIPLOCK_ORCHESTRATOR_SECRET must be set along with'],
  [{ SHIPLOCK_WEBHOOK_URLS: `${url} hooks.example/private` }, 'SHIPLOCK_WEBHOOK_URLS must be http'],
  [{ SHIPLOCK_ORCHESTRATOR_URL: 'file:///private' }, 'SHIPLOCK_ORCHESTRATOR_URL must be an http'],
  [{ SHIPLOCK_ORCHESTRATOR_URL: 'http://me:private%@hooks.example' }, 'SHIPLOCK_ORCHESTRATOR_URL must'],
  [{ SHIPLOCK_WEBHOOK_SECRET: 'whsec_private' }, 'SHIPLOCK_WEBHOOK_SECRET must be whsec_ and at least 24'],
  [{ SHIPLOCK_WEBHOOK_EVENTS: 'DeploymentFailed,failed' }, '"failed" is not one'],
  [{ SHIPLOCK_WEBHOOK_EVENTS: 'DeploymentHeartbeat' }, 'other than heartbeats'],
])('%j is refused in one line that repeats no secret', (variables, message) => {
  expect(() => readSettings(variables)).toThrow(message);
  expect(() => readSettings(variables)).not.toThrow(/private|\n/);
});
