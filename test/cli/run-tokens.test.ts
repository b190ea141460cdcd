import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { until } from '../support/until.js';
import { useManualClockServer, WORK } from './run-fixture.js';

const t = useManualClockServer();

async function tokenFor(seconds: number) {
  const { token } = await t.api.withToken('deployer', { name: t.project, expiresAt: t.clock.iso(seconds) });
  return { SHIPLOCK_TOKEN: token! };
}

/** Passes requests on and lists the answers. Those that `disagrees` picks get the 401 of a replica with another token. */
async function loadBalancer(disagrees: (path: string) => boolean = () => false) {
  const answers: string[] = [];
  const server = createServer((incoming, outgoing) => {
    const { method, url = '' } = incoming;
    const headers = { ...incoming.headers, ...(disagrees(url) && { authorization: 'Bearer other' }) };
    const upstream = request(t.api.url + url, { method, headers, agent: false }, (answer) => {
      answers.push(`${method} ${answer.statusCode}`);
      answer.pipe(outgoing.writeHead(answer.statusCode!, answer.headers));
    });
    incoming.pipe(upstream).on('error', () => outgoing.destroy());
    outgoing.on('close', () => upstream.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.cleanUp(() => server.close().closeAllConnections());
  return {
    variables: { SHIPLOCK_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}` },
    count: (answer: string) => answers.filter((each) => each === answer).length,
  };
}

/** Picks the first request for each of `routes`. */
function firstOf(...routes: string[]) {
  const left = new Set(routes);
  return (path: string) => routes.some((route) => path.includes(route) && left.delete(route));
}

test('a deploy whose token expires while it waits gets its turn and finishes, without spinning', async () => {
  const holder = await t.api.claim(t.project);
  const { variables, count } = await loadBalancer();
  const run = t.run(WORK, ['--on-conflict', 'queue', '--lease', '5'], {
    ...variables,
    ...(await tokenFor(1)),
  });
  await run.says(/in the queue/);
  t.clock.advance(2);
  await until(() => count('GET 401'));
  await t.api.complete(holder);
  await run.says(/working/);
  const heartbeats = count('POST 200');
  await until(() => count('POST 200') >= heartbeats + 2);
  t.go();
  expect((await run.exited).code).toBe(0);
  expect((await t.latest()).status).toBe('succeeded');
  expect(count('GET 401')).toBeLessThan(3);
});

test('a worker whose token expires finishes what it began, and then exits 77', async () => {
  const { variables, count } = await loadBalancer();
  const args = ['worker', '--project', t.project, '--', 'sh', '-c', WORK];
  const worker = t.start(args, { ...variables, ...(await tokenFor(1)) });
  const claim = await t.api.claim(t.project, { runBy: 'orchestrator', leaseSeconds: 5 });
  await worker.says(/working/);
  t.clock.advance(2);
  await until(() => count('GET 401') >= 5);
  t.go();
  expect((await worker.exited).code).toBe(77);
  expect((await t.api.deployment(claim)).status).toBe('succeeded');
});

test('a 401 from one replica stops neither a worker nor its deploy', async () => {
  const { variables, count } = await loadBalancer(firstOf('/events', '/start', '/heartbeat', '/complete'));
  const worker = t.start(['worker', '--project', t.project, '--', 'sh', '-c', WORK], variables);
  const claim = await t.api.claim(t.project, { runBy: 'orchestrator', leaseSeconds: 5 });
  await until(() => count('POST 401') === 2);
  t.go();
  await until(async () => (await t.api.deployment(claim)).endedAt);
  expect((await t.api.deployment(claim)).status).toBe('succeeded');
  expect(count('POST 401')).toBe(3);
  expect((await worker.stop()).code).toBe(0);
});

test('a revoked token ends the work when the lease runs short', async () => {
  const run = t.run(WORK, ['--lease', '2'], await tokenFor(3600));
  await run.says(/working/);
  await t.api.send('DELETE', `/v1/tokens/${t.project}`);
  expect(await run.exited).toMatchObject({
    code: 76,
    stderr: expect.stringMatching(/could not be renewed.*revoked.*Stopping the command/),
  });
});
