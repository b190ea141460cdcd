import { jest } from '@jest/globals';
import { Loop, type LoopOptions } from '../../src/runtime/loop.js';

const advance = (ms: number) => jest.advanceTimersByTimeAsync(ms);
const sleep = (ms: number) => new Promise<void>((resolve) => setTimeout(resolve, ms));

beforeEach(() => jest.useFakeTimers({ now: 0 }));
afterEach(() => jest.useRealTimers());

function startLoop(run: LoopOptions['run']) {
  const rounds: number[] = [];
  const failures: number[] = [];
  const loop = new Loop({
    intervalMs: 1000,
    maxBackoffMs: 200,
    onError: (_error, inARow) => failures.push(inARow),
    run: (signal) => {
      rounds.push(Date.now());
      return run(signal);
    },
  });
  loop.start();
  return { loop, rounds, failures };
}

test('rounds start at once, an interval apart, and a second start adds none', async () => {
  const { loop, rounds } = startLoop(() => sleep(100));
  loop.start();
  await advance(2500);
  expect(rounds).toEqual([0, 1100, 2200]);
});

test('a wake starts a round now, and wakes during a round start one more after it', async () => {
  const { loop, rounds } = startLoop(() => sleep(100));
  await advance(300);
  loop.wake();
  await advance(50);
  loop.wake();
  loop.wake();
  await advance(1000);
  expect(rounds).toEqual([0, 300, 400]);
});

test('failures back off up to the limit, wakes or not, until a round succeeds', async () => {
  const { loop, rounds, failures } = startLoop(async () => {
    if (Date.now() < 550 || Date.now() > 1000) throw new Error('down');
  });
  await advance(10);
  loop.wake();
  await advance(540);
  expect(rounds.slice(0, 5)).toEqual([0, 50, 150, 350, 550]);
  await advance(1000);
  expect(failures).toEqual([1, 2, 3, 4, 1]);
});

test('a failure after a long spell of work counts as the first', async () => {
  const { failures } = startLoop(() => sleep(3000).then(() => Promise.reject(new Error('lost'))));
  await advance(7000);
  expect(failures).toEqual([1, 1]);
});

test('stop aborts the round under way, waits for it, and does not report its error', async () => {
  let aborted = false;
  const { loop, rounds, failures } = startLoop(async (signal) => {
    await sleep(100);
    aborted = signal.aborted;
    signal.throwIfAborted();
  });
  let stoppedAt;
  void loop.stop().then(() => (stoppedAt = Date.now()));
  await advance(5000);
  expect({ aborted, stoppedAt, rounds, failures }).toEqual({
    aborted: true,
    stoppedAt: 100,
    rounds: [0],
    failures: [],
  });
});
