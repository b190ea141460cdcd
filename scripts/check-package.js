// Installs the committed tree as users would, outside the checkout, and uses what was installed.
// Usage: node scripts/check-package.js [tarball] [git]
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

const checkout = resolve(import.meta.dirname, '..');
const scratch = mkdtempSync(join(tmpdir(), 'shiplock-package-'));
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(SHIPLOCK|npm)_/.test(name)),
);
const run = (cwd, command, args, more = {}) =>
  execFileSync(command, args, { cwd, env: { ...env, ...more }, encoding: 'utf8', stdio: 'pipe' });

const SHIPPED = [
  /^(package\.json|README\.md|LICENSE)$/,
  /^dist\/(src|projections)\/.+\.js$/,
  /^dist\/src\/(client|contract)\/.+\.d\.ts$/,
  /^dist\/web\//,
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
console.log(live?.version);`;

const SOURCES = {
  tarball() {
    // A clone, so that nothing stale in this checkout's build can be packed.
    const clone = join(scratch, 'clone');
    run(scratch, 'git', ['clone', '--quiet', checkout, clone]);
    symlinkSync(join(checkout, 'node_modules'), join(clone, 'node_modules'));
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

async function use(project) {
  const shiplock = join(project, 'node_modules/.bin/shiplock');
  const SHIPLOCK_TOKEN = 'token-for-the-package-check';
  const settings = {
    SHIPLOCK_PORT: '0',
    SHIPLOCK_DATA_DIR: join(project, 'data'),
    SHIPLOCK_ADMIN_TOKEN: SHIPLOCK_TOKEN,
  };
  const server = spawn(shiplock, ['serve'], {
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

    assert.equal(
      run(
        project,
        shiplock,
        ['run', 'shop', '--version', 'v1', '--', 'sh', '-c', 'echo fence $SHIPLOCK_FENCE'],
        client,
      ),
      'fence 1\n',
    );
    const { observed, replayed } = JSON.parse(
      run(project, shiplock, ['replay', '--json', 'node_modules/shiplock/examples/triple-publish.csv']),
    );
    assert.deepEqual([observed.started, replayed.started, replayed.rejected], [3, 1, 2]);

    writeFileSync(join(project, 'use.mts'), TYPED_IMPORT);
    const compiler = [
      '--strict',
      '--module',
      'nodenext',
      '--types',
      'node',
      '--typeRoots',
      join(checkout, 'node_modules/@types'),
    ];
    run(project, join(checkout, 'node_modules/.bin/tsc'), [...compiler, 'use.mts']);
    assert.equal(run(project, process.execPath, ['use.mjs'], client), 'v1\n');
  } finally {
    server.kill();
    await ended;
  }
}

try {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SOURCES)) {
    const project = join(scratch, name);
    mkdirSync(project);
    writeFileSync(join(project, 'package.json'), '{}');
    run(project, 'npm', ['install', '--no-audit', '--prefer-offline', SOURCES[name]()]);
    await use(project);
    console.log(`From ${name}: the server, the dashboard, run, replay and the typed client work.`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
