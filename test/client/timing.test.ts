import { jest } from '@jest/globals';
import { type Claim, type HttpRequest, Shiplock } from '../../src/client/index.js';
import { aborted, pause } from '../../src/client/timing.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

type Reply = [status: number, body: unknown];
const UNAVAILABLE: Reply = [503, { code: 'store_unavailable', detail: 'The outcome is unknown.' }];
const deployment = { id: 'one', project: 'shop', status: 'running', revision: 1, endedAt: null };
const GRANTED: Reply = [
  200,
  { granted: true, deployment, claimToken: 'secret', leaseSeconds: 300, heartbeatSeconds: 30 },
];

async function silence({ signal }: HttpRequest): Promise<never> {
  await aborted(signal);
  throw signal.reason;
}

/** A client whose server is scripted by the last part of the path, and is silent elsewhere. */
function scripted(script: Record<string, (request: HttpRequest) => Reply | Promise<Reply>>) {
  const sent: (HttpRequest & { verb: string })[] = [];
  const shiplock = new Shiplock({
    url: 'http://127.0.0.1',
    token: 'token',
    async transport(request) {
      const verb = request.url.pathname.split('/').at(-1)!;
      sent.push({ ...request, verb });
      const [status, body] = await (script[verb] ?? silence)(request);
      return {
        status,
        body: (async function* () {
          yield new TextEncoder().encode(JSON.stringify(body));
        })(),
      };
    },
  });
  return { shiplock, sent: (verb: string) => sent.filter((request) => request.verb === verb) };
}

async function settled<Value>(promise: Promise<Value>) {
  const result = promise.catch((error) => error);
  await jest.advanceTimersByTimeAsync(3_600_000);
  return result;
}

describe('retries', () => {
  test('of a publish share one key, and another publish has another', async () => {
    const replies = [UNAVAILABLE, [502, 'Bad gateway'] as Reply];
    const { shiplock, sent } = scripted({ publish: () => replies.shift() ?? GRANTED });
    expect((await settled(shiplock.publish('shop', 'production'))).granted).toBe(true);
    await shiplock.publish('shop', 'production');
    const [first, ...later] = sent('publish').map(({ headers }) => headers['idempotency-key']);
    expect(later.map((key) => key === first)).toEqual([true, true, false]);
  });

  test('end, and say whether the request may have taken effect', async () => {
    const refused = Object.assign(new Error('refused'), { code: 'ECONNREFUSED' });
    const down = scripted({ publish: () => Promise.reject(refused) });
    expect(await settled(down.shiplock.publish('shop', 'production'))).toMatchObject({
      code: 'unreachable',
      outcomeUnknown: false,
    });
    expect(await settled(scripted({}).shiplock.publish('shop', 'production'))).toMatchObject({
      code: 'unreachable',
      outcomeUnknown: true,
    });
  });

  test('are not made of what cannot safely be repeated', async () => {
    const { shiplock, sent } = scripted({ tokens: () => UNAVAILABLE });
    expect(await settled(shiplock.createToken({ name: 'ci', role: 'viewer' }))).toMatchObject({
      outcomeUnknown: true,
    });
    expect(sent('tokens')).toHaveLength(1);
  });
});

describe("the holder's duty", () => {
  test('the lease counts from when the last acknowledged heartbeat was sent', async () => {
    let lastSentAt: number | undefined;
    const { shiplock, sent } = scripted({
      publish: () => GRANTED,
      async heartbeat(request) {
        if (lastSentAt !== undefined) return silence(request);
        lastSentAt = performance.now();
        await pause(9000);
        return GRANTED;
      },
    });
    const times: number[] = [];
    const result = await settled(
      shiplock.withClaim('shop', 'production', {}, async (claim) => {
        await aborted(claim.signal);
        times.push(performance.now() - lastSentAt!, claim.stopBy - lastSentAt!);
      }),
    );
    expect(times.map((ms) => Math.round(ms / 1000))).toEqual([290, 299]);
    expect(result.outcome).toBe('claim_lost');
    expect(JSON.parse(sent('complete')[0]!.body!).outcome).toBe('failed');
    expect(jest.getTimerCount()).toBe(0);
  });

  test("an outage within the lease, with a proxy's error pages, disturbs nothing", async () => {
    const upAt = performance.now() + 280_000;
    const { shiplock } = scripted({
      publish: () => GRANTED,
      heartbeat: () => (performance.now() < upAt ? [404, 'page not found'] : GRANTED),
      complete: () => GRANTED,
    });
    const result = await settled(
      shiplock.withClaim('shop', 'production', {}, ({ signal }) => pause(900_000, signal)),
    );
    expect(result.outcome).toBe('succeeded');
  });

  test('a refused heartbeat stops the work, though no change is heard of', async () => {
    const lost: Reply = [409, { code: 'claim_lost', detail: 'The claim has ended.' }];
    const { shiplock, sent } = scripted({
      publish: () => GRANTED,
      heartbeat: () => lost,
      complete: () => lost,
    });
    const result = await settled(
      shiplock.withClaim('shop', 'production', {}, ({ signal }) => aborted(signal)),
    );
    expect(result.outcome).toBe('claim_lost');
    expect(sent('heartbeat')).toHaveLength(1);
  });

  test('a grant that was long on its way starts no work unless it is renewed', async () => {
    const { shiplock } = scripted({
      publish: () =>
        pause(9000).then(() => [201, { ...(GRANTED[1] as object), leaseSeconds: 10, heartbeatSeconds: 1 }]),
    });
    const work = jest.fn<(claim: Claim) => void>();
    expect(await settled(shiplock.withClaim('shop', 'production', {}, work))).toMatchObject({
      outcome: 'claim_lost',
      started: false,
    });
    expect(work).not.toHaveBeenCalled();
  });

  test('work that ends as the server forgets its grant is withdrawn from the queue', async () => {
    const queued = { ...deployment, status: 'queued', runBy: 'caller', startedAt: null };
    const replies: Reply[] = [[409, { code: 'not_claimed', detail: 'It is queued.', deployment: queued }]];
    const { shiplock, sent } = scripted({
      publish: () => GRANTED,
      complete: () => replies.shift() ?? GRANTED,
    });
    expect((await settled(shiplock.withClaim('shop', 'production', {}, () => 42))).outcome).toBe(
      'claim_lost',
    );
    expect(sent('complete').map(({ body }) => JSON.parse(body!).outcome)).toEqual(['succeeded', 'cancelled']);
  });

  test('a success that cannot be reported says so', async () => {
    const { shiplock } = scripted({ publish: () => GRANTED });
    expect(await settled(shiplock.withClaim('shop', 'production', {}, () => 42))).toMatchObject({
      outcome: 'unreported',
      value: 42,
    });
  });

  test('a flood of progress is a few heartbeats, ending with the last text', async () => {
    const { shiplock, sent } = scripted({
      publish: () => GRANTED,
      heartbeat: () => GRANTED,
      complete: () => GRANTED,
    });
    await settled(
      shiplock.withClaim('shop', 'production', {}, async ({ progress }) => {
        for (let step = 0; step < 1000; step++) await pause(1).then(() => void progress(`step ${step}`));
        await progress('done');
      }),
    );
    expect(sent('heartbeat').length).toBeLessThan(10);
    expect(JSON.parse(sent('heartbeat').at(-1)!.body!).progress).toBe('done');
  });
});

test('an orchestrator announces itself every 5 s, at once when it becomes busy, and not while it drains', async () => {
  const announced: [seconds: number, busy: boolean][] = [];
  const claimed = {
    type: 'DeploymentClaimed',
    id: 2,
    project: 'shop',
    deploymentId: 'one',
    data: { runBy: 'orchestrator' },
  };
  const { shiplock } = scripted({
    start: () => GRANTED,
    heartbeat: () => GRANTED,
    complete: () => GRANTED,
    workers({ body }) {
      announced.push([Math.round((performance.now() - startedAt) / 1000), JSON.parse(body!).busy]);
      return [200, { aliveSeconds: 15 }];
    },
  });
  shiplock.events = async function* (_, { signal } = {}) {
    await pause(7000);
    yield { type: 'event', event: claimed as any };
    await aborted(signal!);
  };
  const draining = new AbortController();
  setTimeout(() => draining.abort(), 14_000);
  const startedAt = performance.now();
  await settled(shiplock.orchestrate(() => pause(60_000), { holder: 'builder', signal: draining.signal }));
  expect(announced).toEqual([
    [0, false],
    [5, false],
    [7, true],
    [12, true],
  ]);
});

test('a list is read page by page, up to its limit', async () => {
  const { shiplock, sent } = scripted({
    audit({ url: { searchParams } }) {
      const [from, count] = [Number(searchParams.get('cursor')), Number(searchParams.get('limit'))];
      return [
        200,
        {
          items: Array.from({ length: count }, (_, index) => ({ id: from + index })),
          next: String(from + count),
        },
      ];
    },
  });
  const ids = [];
  for await (const { id } of shiplock.allAudit({ limit: 2500 })) ids.push(id);
  expect(ids).toEqual([...Array(2500).keys()]);
  expect(sent('audit')).toHaveLength(3);
});
