import { LIMITS } from '../../src/contract/index.js';
import { LogWriteQueue } from '../../src/server/logs/log-write-queue.js';

const caller = { principal: { name: 'ci' }, deadline: performance.now() + 3_600_000 } as any;
const LONG = 64 * 1024;

test('a short write passes the floods of its own token, even when they are refused', async () => {
  const queue = new LogWriteQueue();
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  const written: number[] = [];
  const write = (bytes) =>
    queue.admit(caller, bytes, (enqueue) => enqueue(() => opened.then(() => written.push(bytes))));
  const floods = Promise.allSettled(Array.from({ length: 200 }, () => write(LONG)));
  const short = write(LIMITS.logShortWriteBytes);
  open();
  await short;
  expect((await floods).at(-1)).toMatchObject({ reason: { code: 'rate_limited' } });
  expect(written.indexOf(LIMITS.logShortWriteBytes)).toBeLessThan(5);
});
