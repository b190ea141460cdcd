// The CLI in a job of GitHub Actions. The server's clock is manual, so hours pass at once.
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SHIPLOCK } from '../cli/fixture.js';
import { ADMIN_TOKEN } from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { useGithubRunner } from '../support/github-runner.js';
import { AUDIENCE, useProvider } from '../support/oidc-provider.js';
import { ShiplockProcess } from '../support/process.js';
import { useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';
import { config, newJob } from './support.js';

const { provider, variables } = useProvider(config);
const cluster = useReplicas({ variables });
const cleanUp = useCleanUp();
provider.now = () => cluster.clock.now();

let job: ReturnType<typeof newJob>;
let folder: string;
// The CLI takes a JWT's lifetime from these two claims, so it renews within a second of real time.
const runner = useGithubRunner((aud) => {
  const exp = Math.floor(cluster.clock.now() / 1000) + 300;
  return provider.jwt({ aud, exp, iat: exp - 0.4, ...job.claims });
});

beforeEach(() => {
  job = newJob();
  const made = (folder = mkdtempSync(join(tmpdir(), 'shiplock-job-')));
  cleanUp(() => rmSync(made, { recursive: true, force: true }));
});

function shiplock(args: string[], more: object = {}) {
  const settings = { SHIPLOCK_URL: cluster.api.url, SHIPLOCK_AUDIENCE: AUDIENCE, SHIPLOCK_DATA_DIR: folder };
  const started = new ShiplockProcess(args, {
    ...runner.variables,
    ...settings,
    GITHUB_ACTIONS: 'true',
    ...more,
  });
  cleanUp(() => started.stop('SIGKILL'));
  return started;
}

const run = (script: string, options: string[] = [], more?: object) =>
  shiplock(
    ['run', job.project, '--lease', '1h', ...options, '--', 'sh', '-ec', `cd ${folder}; ${script}`],
    more,
  );
const UNTIL_GO = 'touch began; until [ -e go ]; do sleep 0.05; done';
const began = () => until(() => existsSync(join(folder, 'began')));
const go = () => writeFileSync(join(folder, 'go'), '');
const latest = async () => (await cluster.api.get(`/v1/deployments?project=${job.project}`)).body.items[0];

test('a job waits and deploys for longer than its JWTs last, and the commands that it starts sign in too', async () => {
  const other = await cluster.api.claim(job.project, { leaseSeconds: 3600 });
  const script = `${UNTIL_GO}; ${SHIPLOCK} progress uploading; ${SHIPLOCK} deployments --json`;
  const deploy = run(script, ['--on-conflict', 'queue', '--actor', 'cto']);
  await until(async () => (await latest()).status === 'queued');
  cluster.clock.advance(1500);
  await cluster.api.complete(other);
  await began();
  cluster.clock.advance(1500);
  go();
  const { code, stdout } = await deploy.exited;
  expect([code, stdout]).toEqual([0, expect.stringContaining(other.deployment.id)]);
  expect(await latest()).toMatchObject({
    status: 'succeeded',
    progress: 'uploading',
    actor: 'Alice-GH',
    verified: { repository: job.project },
  });
});

test('a deploy ends well although its JWT has expired and GitHub gives no other', async () => {
  const deploy = run(`${UNTIL_GO}; ${SHIPLOCK} progress late`);
  await began();
  runner.isDown = true;
  cluster.clock.advance(3000);
  go();
  expect((await deploy.exited).code).toBe(0);
  expect(await latest()).toMatchObject({ status: 'succeeded', progress: 'late' });
});

test('the guard of a killed run reports with the expired JWT', async () => {
  const deploy = run(UNTIL_GO);
  await began();
  runner.isDown = true;
  cluster.clock.advance(3000);
  await deploy.stop('SIGKILL');
  await until(async () => (await latest()).status === 'failed');
});

test("a handle opens for a later job of the repository, and for no other repository's", async () => {
  const handle = (await shiplock(['claim', job.project]).exited).stdout.trim();
  const release = () => shiplock(['release', handle, '--outcome', 'succeeded']).exited;
  const own = job;
  job = newJob({ repository_id: '7' });
  expect((await release()).stderr).toContain('made with another key');
  job = own;
  cluster.clock.advance(600);
  expect((await release()).code).toBe(0);
  expect((await latest()).status).toBe('succeeded');
});

test('the JWT is fetched through the proxy', async () => {
  const target = new URL(runner.variables.ACTIONS_ID_TOKEN_REQUEST_URL);
  const proxied: string[] = [];
  const proxy = createServer(({ url, headers }, response) => {
    const { hostname, pathname, search } = new URL(url!);
    proxied.push(hostname);
    request(target.origin + pathname + search, { headers }, (answer) => answer.pipe(response)).end();
  });
  await new Promise<void>((resolve) => proxy.listen(0, '127.0.0.1', resolve));
  cleanUp(() => proxy.close().closeAllConnections());
  const { code } = await shiplock(['freezes'], {
    ACTIONS_ID_TOKEN_REQUEST_URL: `http://runner.test${target.pathname}${target.search}`,
    http_proxy: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    no_proxy: '',
    NO_PROXY: '',
  }).exited;
  expect([code, proxied[0]]).toEqual([0, 'runner.test']);
});

test("the audience is the server's URL by default, and a refusal is not hidden by the admin token", async () => {
  const { code, stderr } = await shiplock(['freezes'], {
    SHIPLOCK_AUDIENCE: '',
    SHIPLOCK_ADMIN_TOKEN: ADMIN_TOKEN,
  }).exited;
  expect([code, stderr]).toEqual([77, expect.stringContaining(`its audience is "${cluster.api.url}"`)]);
});

test("SHIPLOCK_TOKEN comes first, and a job's own server that knows no such issuer takes its admin token", async () => {
  expect((await shiplock(['freezes'], { SHIPLOCK_TOKEN: ADMIN_TOKEN }).exited).code).toBe(0);
  expect(runner.requests).toEqual([]);
  job = newJob({ iss: 'http://127.0.0.1:1' });
  expect((await shiplock(['freezes'], { SHIPLOCK_ADMIN_TOKEN: ADMIN_TOKEN }).exited).code).toBe(0);
});

test('with no JWT nothing runs, and the message names the cause', async () => {
  runner.isDown = true;
  const [down, unpermitted] = await Promise.all([
    run('touch began', ['--retry-for', '0']).exited,
    run('touch began', [], { ACTIONS_ID_TOKEN_REQUEST_URL: undefined }).exited,
  ]);
  expect(down).toMatchObject({ code: 69, stderr: expect.stringContaining('from GitHub (HTTP 503)') });
  expect(unpermitted).toMatchObject({ code: 77, stderr: expect.stringContaining('id-token: write') });
  expect(existsSync(join(folder, 'began'))).toBe(false);
});
