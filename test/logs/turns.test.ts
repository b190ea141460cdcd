import { LIMITS } from '../../src/contract/index.js';
import { LogTurns } from '../../src/server/logs/log-turns.js';

const caller = { principal: { name: 'ci' }, deadline: performance.now() + 3_600_000 } as any;
const LONG = 64 * 1024;

test('a short write passes the floods of its own token, even when they are refused', async () => {
  const turns = new LogTurns();
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  const written: number[] = [];
  const write = (bytes) =>
    turns.admit(caller, bytes, (inTurn) => inTurn(() => opened.then(() => written.push(bytes))));
  const floods = Promise.allSettled(Array.from({ length: 200 }, () => write(LONG)));
  const short = write(LIMITS.logShortWriteBytes);
  open();
  await short;
  expect((await floods).at(-1)).toMatchObject({ reason: { code: 'rate_limited' } });
  expect(written.indexOf(LIMITS.logShortWriteBytes)).toBeLessThan(5);
});
