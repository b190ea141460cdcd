import { fetchTransport, LIMITS, Shiplock, type Transport } from '../../src/client/index.js';
import { LogSender } from '../../src/client/log-sender.js';
import { ADMIN_TOKEN, newProject } from '../support/api.js';
import { useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';
import { wholeLog } from './log-api.js';

const cluster = useReplicas();
const connect = (transport?: Transport) =>
  new Shiplock({ url: cluster.api.url, token: ADMIN_TOKEN, transport });
const isLog = (request) => request.url.pathname.endsWith('/log');
const never = (request) =>
  new Promise<never>((_, reject) =>
    request.signal.addEventListener('abort', () => reject(new Error('aborted'))),
  );

test('the last lines are sent before the failure is reported', async () => {
  const sent: string[] = [];
  const shiplock = connect((request) => {
    if (request.method === 'POST')
      sent.push(JSON.parse(request.body).text ?? request.url.pathname.split('/').pop());
    return isLog(request)
      ? Promise.resolve({ status: 200, body: [Buffer.from('{"next":0}')] } as any)
      : fetchTransport(request);
  });
  const failing = shiplock.withClaim(newProject(), 'production', {}, (claim) => {
    claim.log('FATAL\n');
    throw new Error('failed');
  });
  await expect(failing).rejects.toThrow('failed');
  expect(sent).toEqual(['publish', '', 'FATAL\n', 'complete']);
});

test('so they are when the server comes back from an outage', async () => {
  const arrived: string[] = [];
  let isDown = false;
  const shiplock = connect(async (request) => {
    const isResult = request.url.pathname.endsWith('/complete');
    if (isDown && (isResult || isLog(request))) {
      isDown = !isResult;
      throw new Error('down');
    }
    if (isResult || isLog(request)) arrived.push(JSON.parse(request.body).text ?? 'complete');
    return isLog(request)
      ? ({ status: 200, body: [Buffer.from('{"next":0}')] } as any)
      : fetchTransport(request);
  });
  await shiplock.withClaim(newProject(), 'production', {}, (claim) => {
    isDown = true;
    claim.log('last\n');
  });
  expect(arrived).toEqual(['', 'last\n', 'complete']);
});

test('a chunk is stored once when its answer is lost', async () => {
  let writes = 0;
  const shiplock = connect(async (request) => {
    const answer = await fetchTransport(request);
    if (isLog(request) && writes++ % 2 === 1) throw new Error('lost');
    return answer;
  });
  const text = '\uFEFF😀é\0'.repeat(15_000);
  await shiplock.withClaim(newProject(), 'production', {}, async (claim) => {
    claim.log(text);
    await until(() => writes === 7);
    expect((await wholeLog(cluster.api, claim)) === text).toBe(true);
  });
});

test('a server that never takes the log does not cost the result, and the caller hears of it', async () => {
  const errors: unknown[] = [];
  const shiplock = connect((request) => (isLog(request) ? never(request) : fetchTransport(request)));
  const result = await shiplock.withClaim(newProject(), 'production', {}, (claim) => claim.log('line\n'), {
    onLogIncomplete: (error) => errors.push(error),
  });
  expect(result.outcome).toBe('succeeded');
  expect(errors).toHaveLength(1);
});

test('of a flood, the start and the end are sent', async () => {
  const claim = await cluster.api.claim(newProject());
  let sentBytes = 0;
  const shiplock = connect((request) => {
    sentBytes += JSON.parse(request.body).text.length;
    return fetchTransport(request);
  });
  const sender = new LogSender(shiplock, claim.deployment, claim.claimToken);
  for (const text of ['first', 'x'.repeat(3 * LIMITS.logBytes), 'last']) sender.write(text);
  await until(async () => (await connect().readLog(claim.deployment, { tail: 4 })).text === 'last');
  expect((await wholeLog(cluster.api, claim)).replace(/x+/g, 'x')).toMatch(
    /^firstx\n\[… [\d,]+ bytes .*\]\nxlast$/,
  );
  expect(sentBytes).toBeLessThan(LIMITS.logBytes + 128 * 1024);
});

test('when time runs out, the last lines go first, and the others find their place', async () => {
  const claim = await cluster.api.claim(newProject());
  const offsets: number[] = [];
  const shiplock = connect((request) => {
    const { offset, text } = JSON.parse(request.body);
    return text && offsets.push(offset) === 1 ? never(request) : fetchTransport(request);
  });
  const sender = new LogSender(shiplock, claim.deployment, claim.claimToken);
  const text = `${'😀'.repeat(65_536)}FATAL`;
  sender.write(text);
  await until(() => offsets.length === 1);
  await sender.flush();
  await until(async () => (await wholeLog(cluster.api, claim)) === text);
  // The second and third are short, and begin with a whole character.
  expect(offsets).toEqual([0, 4 * 65_536, 4 * 65_536 - 8184, 3 * 65_536, 2 * 65_536, 65_536, 0]);
});

test('two processes that write under one claim lose nothing', async () => {
  const claim = await cluster.api.claim(newProject());
  const senders = ['a', 'bb'].map((name) => ({
    name,
    sender: new LogSender(connect(), claim.deployment, claim.claimToken),
  }));
  for (const round of [1, 2]) {
    for (const { name, sender } of senders) sender.write(`${name}${round}\n`);
    await until(async () => (await wholeLog(cluster.api, claim)).length === 7 * round);
  }
  expect((await wholeLog(cluster.api, claim)).split('\n').sort()).toEqual(['', 'a1', 'a2', 'bb1', 'bb2']);
});

test('tokens and passwords in URLs are masked in the log, the progress and the error', async () => {
  const shiplock = new Shiplock({
    url: cluster.api.url,
    token: () => ADMIN_TOKEN,
    headers: { key: 'hunter2' },
  });
  let held;
  const failing = shiplock.withClaim(newProject(), 'production', {}, async (claim) => {
    held = claim;
    const text = `${ADMIN_TOKEN} ${claim.claimToken} hunter2 https://bot:pw@git admin`;
    for (const character of text) claim.log(character);
    await claim.progress(text);
    throw new Error(text);
  });
  await expect(failing).rejects.toThrow(ADMIN_TOKEN);
  const masked = '*** *** *** https://bot:***@git admin';
  expect(await wholeLog(cluster.api, held)).toBe(masked);
  expect(await cluster.api.deployment(held)).toMatchObject({ progress: masked, error: masked });
});
