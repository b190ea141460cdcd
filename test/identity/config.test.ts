import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadConfig } from '../../src/config/config.js';
import { runShiplock } from '../support/process.js';

const folder = mkdtempSync(join(tmpdir(), 'shiplock-config-'));
const file = join(folder, 'shiplock.yml');
afterAll(() => rmSync(folder, { recursive: true }));

const VALID = `identity:
  - name: ci
    issuer: https://ci.example.com
    audience: shiplock
    grants:
      - when: { owner: 42 }
        role: deployer
        projects: ['{repository}']
`;

function load(text: string, environment = {}) {
  writeFileSync(file, text);
  return loadConfig(file, environment);
}

test.each([
  ['audience: shiplock', 'audiance: shiplock', '4: identity[0].audiance is not a known field'],
  ['    audience: shiplock\n', '', '2: identity[0] needs an audience'],
  ['https://ci.example.com', 'http://ci.example.com', '3: identity[0].issuer must use https'],
  ['https://ci.example.com', 'ci.example.com', '3: identity[0].issuer must be a URL'],
  ['https://ci.example.com', 'https://gitlab.com/', '3: identity[0].issuer must not end with a slash'],
  ['identity:', "people:\n  a: ['ci:a', 'cj:a']\nidentity:", '2: people.a[1] starts with "cj:"'],
  ['name: ci', 'name: team', '2: identity[0].name is reserved'],
  ['role: deployer', 'role: owner', '7: identity[0].grants[0].role must be one of viewer, deployer, admin'],
  ['role: deployer', 'role: deployer\n        role: admin', '8: Map keys must be unique'],
  ["['{repository}']", '', '8: identity[0].grants[0].projects has no value'],
  ["['{repository}']", '[]', '8: identity[0].grants[0].projects must not be empty'],
  [
    "['{repository}']",
    '[{repository}]',
    '8: identity[0].grants[0].projects[0] must be text; put it in quotes',
  ],
  ['{repository}', '{repository', '8: identity[0].grants[0].projects[0] has a { or }'],
  ['owner: 42', 'owner: 1.10', '6: identity[0].grants[0].when.owner must be text'],
  ['owner: 42', 'owner: *acme', '6: There is no anchor named acme. Put text that starts with * in quotes'],
  ['when: { owner: 42 }\n        ', '', '6: identity[0].grants[0].when needs a condition'],
  ...['{}', "{ owner: '*' }", "{ owner: [a, '**'], ref: '*' }", '{ aud: shiplock }'].map((when) => [
    '{ owner: 42 }',
    when,
    '6: identity[0].grants[0].when needs a condition',
  ]),
  ['audience: shiplock', 'clientId: shiplock', '1: publicUrl is required'],
  [
    'audience: shiplock',
    'clientId: a\n    clientSecretEnv: SSO',
    '5: identity[0].clientSecretEnv names SSO, which is not set',
  ],
  ['identity:', 'people:\n  a: [x]\n  b: [y, X]\nidentity:', '3: people.b[1] is also a name of a'],
  [
    'identity:',
    'people:\n  a: [x]\n  A: [y]\nidentity:',
    '3: people.A is the same person as an earlier entry',
  ],
])('%j changed to %j is refused with its line', (from, to, message) => {
  expect(() => load(VALID.replace(from, to))).toThrow(`${file}:${message}`);
});

test.each([
  ['{ ref: refs/heads/main }', false],
  ["{ repository: '*/shop' }", false],
  ["{ sub: 'repo:*:ref:refs/heads/main' }", false],
  ["{ repository: 'acme*' }", false],
  ["{ repository_owner_id: '42*' }", false],
  ["{ workflow_ref: '*@refs/heads/main' }", false],
  ["{ repository: 'acme/*' }", true],
  ["{ sub: 'repo:acme/*' }", true],
  ['{ repository_owner_id: 42 }', true],
])("on GitHub's public issuer, %s names an owner: %s", (when, isValid) => {
  const text = VALID.replace('ci.example.com', 'token.actions.githubusercontent.com').replace(
    '{ owner: 42 }',
    when,
  );
  if (isValid) expect(load(text).identity).toHaveLength(1);
  else expect(() => load(text)).toThrow("would let in anyone's repository");
});

test('an empty file, a byte order mark and Windows line ends are read', () => {
  expect(load('# nothing yet\n')).toMatchObject({ identity: [], people: {} });
  expect(load(`\uFEFF${VALID.replaceAll('\n', '\r\n')}`).identity[0].grants[0].when).toEqual({
    owner: ['42'],
  });
});

test('the examples in the manual are valid', () => {
  const examples = [
    ...readFileSync('docs/identity.md', 'utf8').matchAll(/```yaml\n((?:identity|people):[^`]*)```/g),
  ];
  expect(examples).toHaveLength(3);
  const [github, gitlab, people] = examples.map(([, example]) => example);
  expect(load(github + gitlab.replace('identity:\n', '') + people).identity).toHaveLength(2);
});

test('a mistake stops the start and fails the check with one line', async () => {
  writeFileSync(file, VALID.replace('deployer', 'owner'));
  const settings = { SHIPLOCK_CONFIG: file, SHIPLOCK_DATA_DIR: folder, SHIPLOCK_PORT: '0' };
  for (const args of [['serve'], ['config', 'check']]) {
    const { code, stderr } = await runShiplock(args, settings);
    expect(code).not.toBe(0);
    expect(stderr).toMatch(/^shiplock: \S+shiplock.yml:7: identity.*admin\.\n$/);
  }
});

test('the check passes without the secrets, and names them', async () => {
  const withClient = VALID.replace('audience: shiplock', 'clientId: a\n    clientSecretEnv: SSO_SECRET');
  writeFileSync(file, `publicUrl: https://shiplock.example.com\n${withClient}`);
  expect(await runShiplock(['config', 'check', file])).toMatchObject({
    code: 0,
    stdout: `${file} is valid.\n`,
    stderr: expect.stringContaining('SSO_SECRET'),
  });
});
