import { until } from '../support/until.js';
import { execute } from './execute.js';
import { SHIPLOCK, UNTIL_GO, useServer } from './fixture.js';
import { GATEWAY_KEY, HOST, useNetwork } from './network-fixture.js';

const t = useServer();
const startNetwork = useNetwork(t);
const ask = (variables: object, ...options: string[]) =>
  t.cli(['whoami', '--retry-for', '0', ...options], { ...variables });

function sdk(variables: object, options: string, script: string) {
  const source = `import { Shiplock } from 'shiplock/client';
    globalThis.fetch = undefined;
    const shiplock = new Shiplock({ url: process.env.SHIPLOCK_URL, token: process.env.SHIPLOCK_TOKEN, ${options} });
    ${script}`;
  return execute(t, [process.execPath, '--input-type=module', '-e', source], variables);
}

test('a run passes the proxy and the gateway, and its progress stays on the machine', async () => {
  const { variables, proxied } = await startNetwork();
  expect((await t.run(`${SHIPLOCK} progress uploading`, [], variables).exited).code).toBe(0);
  expect(await t.latest()).toMatchObject({ status: 'succeeded', progress: 'uploading' });
  expect(new Set(proxied)).toEqual(new Set([`CONNECT ${new URL(variables.SHIPLOCK_URL).host}`]));
});

test('the guard of a killed run reports the same way, with the headers of --header', async () => {
  const { variables } = await startNetwork();
  const options = ['--header', `X-Gateway-Key: ${GATEWAY_KEY}`];
  const run = t.run(UNTIL_GO, options, { ...variables, SHIPLOCK_HEADERS: undefined });
  await t.untilLines('began');
  await run.stop('SIGKILL');
  await until(async () => (await t.latest()).status === 'failed');
});

test('the SDK needs no fetch, and keeps one connection through the proxy', async () => {
  const { variables, proxied } = await startNetwork();
  const script = 'for (const _ of [1, 2, 3]) console.log((await shiplock.whoami()).role)';
  const { stdout } = await sdk(variables, `headers: { 'X-Gateway-Key': '${GATEWAY_KEY}' }`, script);
  expect([stdout, proxied.length]).toEqual(['admin\n'.repeat(3), 1]);
});

test('plain HTTP goes through HTTP_PROXY, and a host in NO_PROXY through none', async () => {
  const { variables, proxied } = await startNetwork();
  const host = `${HOST}:${new URL(t.server.url).port}`;
  expect((await ask({ ...variables, SHIPLOCK_URL: `http://${host}` })).code).toBe(0);
  expect((await ask({ ...variables, NO_PROXY: '.test' })).code).toBe(0);
  expect(proxied).toEqual([`GET ${host}`]);
});

test('an unknown authority says how to trust it, and leaves no doubt about the claim', async () => {
  const { variables } = await startNetwork();
  const { code, stderr } = await t.run('true', ['--retry-for', '0'], {
    ...variables,
    NODE_EXTRA_CA_CERTS: '',
  }).exited;
  expect([code, stderr]).toEqual([
    69,
    expect.stringMatching(/set NODE_EXTRA_CA_CERTS to the path of its PEM file.\n$/),
  ]);
});

test('a certificate for another host says whom it is for', async () => {
  const { variables } = await startNetwork();
  const SHIPLOCK_URL = variables.SHIPLOCK_URL.replace(HOST, 'other.test');
  expect((await ask({ ...variables, SHIPLOCK_URL })).stderr).toContain(`DNS:${HOST}`);
});

test('a refusal by the proxy or the gateway says what is missing', async () => {
  const { variables } = await startNetwork();
  const HTTPS_PROXY = variables.HTTPS_PROXY.replace('p%40ss', 'wrong');
  expect((await ask({ ...variables, HTTPS_PROXY })).stderr).toMatch(/407.*user name and password/);
  expect((await ask({ ...variables, SHIPLOCK_HEADERS: '' })).stderr).toMatch(/403.*extra headers/);
});

test('a proxy that never answers is a timeout, which names it without its password', async () => {
  const { variables } = await startNetwork({ silentProxy: true });
  const script = 'await shiplock.whoami().catch((error) => console.log(error.message)); process.exit()';
  expect((await sdk(variables, 'timeoutMs: 300, retryMs: 0', script)).stdout).toMatch(
    /through the proxy 127\.0\.0\.1:\d+ \(no answer for 0\.3 s\)/,
  );
});

test.each(['hunter2', 'hunter2 x: y', 'X-Key: hunter2\rX: y', 'X-Key:', 'Authorization: hunter2'])(
  'the header %j is refused, and not repeated',
  async (header) => {
    const { code, stderr } = await ask({}, '--header', header);
    expect([code, stderr]).toEqual([64, expect.stringMatching(/^(?!.*hunter2).*header/s)]);
  },
);

test("a worker's command does not get the headers", async () => {
  const { variables } = await startNetwork();
  t.start(
    ['worker', '-p', t.project, '--', 'sh', '-c', 'echo "[$SHIPLOCK_HEADERS]" >> "$DIR/seen"'],
    variables,
  );
  await t.api.publish(t.project, { runBy: 'orchestrator' });
  expect(await t.untilLines('seen')).toEqual(['[]']);
});
