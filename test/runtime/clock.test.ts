import { OUTAGE_MS, SharedClock } from '../../src/runtime/clock.js';

let monotonic, clock;
beforeEach(() => {
  monotonic = 0;
  clock = new SharedClock(() => monotonic);
});

const pulse = (now, { resumedAt = 500, takes = 0 } = {}) =>
  clock.synchronise(async () => {
    monotonic += takes;
    return { now, resumedAt };
  });

test("it carries the record's time forward, and follows a jump either way", async () => {
  await pulse(1_000_000);
  monotonic += 250;
  expect(clock.now()).toBe(1_000_250);
  for (const jump of [9_000_000, 2_000]) {
    await pulse(jump);
    expect(clock.now()).toBe(jump);
  }
});

test('a slow reply does not shake it', async () => {
  await pulse(1_000_000);
  await pulse(1_000_001, { takes: 800 });
  expect(clock.now()).toBe(1_000_800);
});

test('without a recent pulse it assumes an outage that ends only now', async () => {
  await pulse(1_000_000);
  monotonic += OUTAGE_MS;
  expect(clock.resumedAt()).toBe(500);
  monotonic += 1;
  expect(clock.resumedAt()).toBe(clock.now());
  await pulse(clock.now());
  expect(clock.resumedAt()).toBe(500);
});

test('when the record is set back, it keeps the old time and abandons no one until all replicas know', async () => {
  await pulse(1_000_000);
  const resumedAt = 2000 + OUTAGE_MS;
  await pulse(2000, { resumedAt, takes: 10 });
  expect([clock.now(), clock.resumedAt()]).toEqual([1_000_010, 1_000_010]);
  await pulse(resumedAt + 5, { resumedAt });
  expect([clock.now(), clock.resumedAt()]).toEqual([resumedAt + 5, resumedAt]);
});
