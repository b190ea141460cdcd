// Installs the committed tree as users would, outside the checkout, and uses what was installed.
// Usage: node scripts/check-package.js [tarball] [git]
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

const checkout = resolve(import.meta.dirname, '..');
const scratch = mkdtempSync(join(tmpdir(), 'shiplock-package-'));
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(SHIPLOCK|npm)_/.test(name)),
);
const run = (cwd, command, args, more = {}) =>
  execFileSync(command, args, {
    cwd,
    env: { ...env, ...more },
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: Infinity,
  });
const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

const SHIPPED = [
  /^(package\.json|README\.md|LICENSE)$/,
  /^dist\/(src|projections)\/.+\.js$/,
  /^dist\/src\/(client|contract)\/.+\.d\.ts$/,
  /^dist\/(web\/|client\.tgz$)/,
  /^node_modules\//,
  /^examples\//,
];

const TYPED_IMPORT = `
import { type Deployment, type DispatchMessage, Shiplock, type WebhookMessage } from 'shiplock/client';
const shiplock = new Shiplock({ url: process.env.SHIPLOCK_URL!, token: process.env.SHIPLOCK_TOKEN! });
const live: Deployment | null = (await shiplock.getEnvironment('shop', 'production')).live;
// @ts-expect-error This is an error only if the types have really arrived.
void (() => shiplock.publish('shop', 'production', { onConflict: 'nonsense' }));
void (async (webhook: WebhookMessage, dispatch: DispatchMessage) => {
  await shiplock.withClaim('shop', 'production', {}, (claim) => claim.deployment.fence satisfies number);
  for await (const message of shiplock.events())
    if (message.type === 'event' && message.event.type === 'DeploymentClaimed') message.event.data.fence satisfies number;
  for (const { data } of (await shiplock.listAudit({ type: ['DeploymentAbandoned'] })).items)
    data.reason satisfies 'silent' | 'never_started' | 'forced';
  // @ts-expect-error Not every event has a fence.
  (await shiplock.listAudit()).items[0]?.data.fence;
  if (webhook.type === 'DeploymentFailed') webhook.data.data.error satisfies string | undefined;
  dispatch.deployment satisfies Deployment;
});
for await (const event of shiplock.allAudit()) {
  // @ts-expect-error An event's type narrows its data.
  if (event.type === 'DeploymentClaimed') void (event.data.fence satisfies string);
}
console.log(live?.version);`;

const SOURCES = {
  tarball() {
    // A clone, so that nothing stale in this checkout's build can be packed.
    const clone = join(scratch, 'clone');
    run(scratch, 'git', ['clone', '--quiet', checkout, clone]);
    run(clone, 'npm', ['ci', '--include=dev', '--ignore-scripts', '--prefer-offline']);
    const [{ filename, files }] = Object.values(JSON.parse(run(clone, 'npm', ['pack', '--json'])));
    assert.deepEqual(
      files.map(({ path }) => path).filter((path) => !SHIPPED.some((kind) => kind.test(path))),
      [],
    );
    return join(clone, filename);
  },
  git: () => `git+${pathToFileURL(checkout)}#${run(checkout, 'git', ['rev-parse', 'HEAD']).trim()}`,
};

async function listeningUrl(server) {
  let said = '';
  for await (const text of server.stderr.setEncoding('utf8').iterator({ destroyOnReturn: false })) {
    const [, url] = /Listening on (\S+),/.exec((said += text)) ?? [];
    if (url) return url;
  }
  throw new Error(`The installed server did not start:\n${said}`);
}

function install(name, source) {
  const project = join(scratch, name);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{}');
  run(project, 'npm', ['install', '--no-audit', '--prefer-offline', source]);
  return project;
}

function checkLockedVersions(project) {
  const locked = readJson(checkout, 'package-lock.json').packages;
  const installed = Object.entries(readJson(project, 'node_modules/.package-lock.json').packages);
  const unlocked = installed.filter(
    ([path, { version }]) =>
      path !== 'node_modules/shiplock' &&
      locked[path.replace('node_modules/shiplock/', '')]?.version !== version,
  );
  assert.deepEqual(
    unlocked.map(([path]) => path),
    [],
  );
}

/** What both packages offer: the CLI, and the SDK with its types. */
function useClient(project, client, version) {
  const shiplock = (...args) => run(project, join(project, 'node_modules/.bin/shiplock'), args, client);
  const showVersion = ['--', 'sh', '-c', 'echo $SHIPLOCK_VERSION'];
  assert.equal(shiplock('run', 'shop', '--version', 'first', ...showVersion), 'first\n');
  const handle = shiplock('claim', 'shop', '--version', version);
  assert.equal(shiplock('run', '--claim', handle, ...showVersion), `${version}\n`);
  shiplock('release', handle, '--outcome', 'succeeded');

  const incident = join(checkout, 'examples/triple-publish.csv');
  const { observed, replayed } = JSON.parse(shiplock('replay', '--json', incident));
  assert.deepEqual([observed.started, replayed.started, replayed.rejected], [3, 1, 2]);
  // Each command loads its own part of the package.
  for (const [, command] of shiplock('--help').matchAll(/^ {2}([a-z][a-z-]+) .* [A-Z]/gm))
    shiplock('help', command);

  writeFileSync(join(project, 'use.mts'), TYPED_IMPORT);
  const nodeTypes = ['--types', 'node', '--typeRoots', join(checkout, 'node_modules/@types')];
  run(project, join(checkout, 'node_modules/.bin/tsc'), [
    '--strict',
    '--module',
    'nodenext',
    ...nodeTypes,
    'use.mts',
  ]);
  assert.equal(run(project, process.execPath, ['use.mjs'], client), `${version}\n`);
}

function checkClientPackage(name, tarball, client) {
  const file = join(scratch, `${name}.tgz`);
  writeFileSync(file, tarball);
  const project = install(name, file);
  const folder = join(project, 'node_modules/shiplock');
  assert.deepEqual(Object.keys(readJson(project, 'package-lock.json').packages), [
    '',
    'node_modules/shiplock',
  ]);
  assert.equal(readJson(folder, 'package.json').scripts, undefined);
  const sizes = readdirSync(folder, { recursive: true }).map((path) => statSync(join(folder, path)).size);
  assert.ok(sizes.reduce((sum, size) => sum + size) < 3_000_000, 'The client is larger than 3 MB.');
  assert.throws(() => run(project, 'node_modules/.bin/shiplock', ['serve']), /To get the server/);
  useClient(project, client, 'from-the-client');
}

/** Gives the checksum of the client package that the installed server offers. */
async function useServer(name, project) {
  const SHIPLOCK_TOKEN = 'token-for-the-package-check';
  const settings = {
    SHIPLOCK_PORT: '0',
    SHIPLOCK_DATA_DIR: join(project, 'data'),
    SHIPLOCK_ADMIN_TOKEN: SHIPLOCK_TOKEN,
  };
  const server = spawn(join(project, 'node_modules/.bin/shiplock'), ['serve'], {
    env: { ...env, ...settings },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const ended = once(server, 'exit');
  try {
    const client = { SHIPLOCK_URL: await listeningUrl(server), SHIPLOCK_TOKEN };
    const get = (path) => fetch(new URL(path, client.SHIPLOCK_URL));
    const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await get('/')).text());
    for (const path of [script, '/docs/swagger-ui-bundle.js', '/openapi.json'])
      assert.equal((await get(path)).status, 200, path);
    const tarball = Buffer.from(await (await get('/client.tgz')).arrayBuffer());

    useClient(project, client, 'from-the-server');
    checkClientPackage(`client-from-${name}`, tarball, client);
    return hash('sha256', tarball);
  } finally {
    server.kill();
    await ended;
  }
}

try {
  const checksums = new Set();
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SOURCES)) {
    const project = install(name, SOURCES[name]());
    checkLockedVersions(project);
    checksums.add(await useServer(name, project));
    console.log(
      `From ${name}: the server, the dashboard, the CLI, the typed SDK and the client package work.`,
    );
  }
  assert.equal(checksums.size, 1, 'Two builds gave different client packages.');
  console.log(`The SHA-256 of client.tgz is ${[...checksums][0]}.`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
