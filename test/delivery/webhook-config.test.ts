import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { webhookEndpoints } from '../../src/server/delivery/webhooks/endpoints.js';
import { readSettings } from '../../src/server/settings.js';

const folder = mkdtempSync(join(tmpdir(), 'shiplock-webhooks-'));
afterAll(() => rmSync(folder, { recursive: true }));

const secretOf = (byte: number) => `whsec_${Buffer.alloc(32, byte).toString('base64')}`;
const [HOOK, SECRET] = ['https://hooks.example/private', secretOf(7)];

/** It only reads settings, and sends nothing. */
function endpoints(entries: string[], variables: object = {}) {
  const file = join(folder, 'shiplock.yml');
  writeFileSync(file, `webhooks:\n${entries.map((entry) => `  - { ${entry} }\n`).join('')}`);
  const settings = readSettings({ SHIPLOCK_CONFIG: file, HOOK, SECRET, ...variables });
  return webhookEndpoints(settings.delivery, settings.loadConfig());
}

const VALID = 'urlEnv: HOOK, secretEnv: SECRET';

test("Slack's URLs get a message a second, in the variables too, and others are not slowed", () => {
  const found = endpoints(
    [VALID, 'urlEnv: CHAT, secretEnv: SECRET', 'urlEnv: OTHER, secretEnv: SECRET, messagesPerSecond: 4'],
    {
      CHAT: 'https://hooks.slack.com/services/a',
      OTHER: `${HOOK}/2`,
      SHIPLOCK_WEBHOOK_URLS: 'https://HOOKS.slack.com/services/b',
      SHIPLOCK_WEBHOOK_SECRET: `${SECRET} ${secretOf(8)}`,
    },
  );
  expect(found.map(({ name, intervalMs, secrets }) => [name, intervalMs, secrets.length])).toEqual([
    ['webhook-1', 1000, 2],
    ['HOOK', 0, 1],
    ['CHAT', 1000, 1],
    ['OTHER', 250, 1],
  ]);
});

test.each([
  ['secretEnv: SECRET', {}, 'urlEnv is required'],
  ['urlEnv: HOOK', {}, 'secretEnv is required'],
  [`url: "${HOOK}", secretEnv: SECRET`, {}, 'url is not a known field'],
  [`urlEnv: "${HOOK}", secretEnv: SECRET`, {}, 'urlEnv must be the name of an environment variable'],
  ['urlEnv: HOOK, secretEnv: whsec_private', {}, 'secretEnv[0] must be the name of an environment variable'],
  ['urlEnv: NONE, secretEnv: SECRET', {}, 'urlEnv names NONE, which is not set'],
  [
    'urlEnv: BAD, secretEnv: SECRET',
    { BAD: 'hooks.example/private' },
    'urlEnv names BAD, which must be an http',
  ],
  ['urlEnv: HOOK, secretEnv: BAD', { BAD: 'private' }, 'secretEnv[0] names BAD, which must be whsec_'],
  ['urlEnv: HOOK, secretEnv: [SECRET, SECRET, SECRET]', {}, 'secretEnv must name one variable, or two'],
  [`${VALID}, events: [failed]`, {}, 'events[0] must list event types'],
  [`${VALID}, projects: []`, {}, 'projects must not be empty'],
  [`${VALID}, environments: [a b]`, {}, 'environments[0] may not hold spaces'],
  [`${VALID}, messagesPerSecond: 0`, {}, 'messagesPerSecond must be a number from'],
  [
    VALID,
    { SHIPLOCK_WEBHOOK_URLS: HOOK, SHIPLOCK_WEBHOOK_SECRET: SECRET },
    'urlEnv names HOOK, which holds a URL that SHIPLOCK_WEBHOOK_URLS has too',
  ],
])('{ %s } with %j is refused with its line, and repeats no secret', (entry, variables, cause) => {
  expect(() => endpoints([entry], variables)).toThrow(`shiplock.yml:2: webhooks[0].${cause}`);
  expect(() => endpoints([entry], variables)).not.toThrow(/private(?!\/var)|\n/);
});
