import { duration, elapsed } from '../../src/wording/index.js';

test.each([
  [84, '84 ms', '0 s'],
  [4249, '4.2 s', '4 s'],
  [59_990, '1 min', '59 s'],
  [185_000, '3 min 5 s', '3 min 5 s'],
  [3_605_000, '1 h', '1 h'],
  [7_830_000, '2 h 10 min', '2 h 10 min'],
  [349_260_000, '4 d 1 h', '4 d 1 h'],
])('%i ms is %s, and %s on a counter', (ms, exact, ticking) => {
  expect([duration(ms), elapsed(ms)]).toEqual([exact, ticking]);
});
