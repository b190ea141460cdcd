import fc from 'fast-check';
import { OUTAGE_MS, recordAfterSync, type UptimeRecord } from '../../src/runtime/clock-sync.js';
import { SharedClock } from '../../src/runtime/clock.js';

const [START, MINUTE, DAY] = [1_800_000_000_000, 60_000, 86_400_000];

/** `time` is the true time, and the database's clock is `skew` ahead of it. */
let time: number, skew: number, record: UptimeRecord;
function reset() {
  [time, skew] = [START, 0];
  record = { aliveAt: START, resumedAt: 0, shiftMs: 0, machineOffset: null };
}
beforeEach(reset);

function replica(machine = { bootedAt: START - DAY }) {
  const clock = new SharedClock(() => time - machine.bootedAt);
  function sync({ there = 1, back = 1, writesFailed = false } = {}) {
    const sentAt = clock.monotonicNow();
    const now = (time += there) + skew;
    time += back;
    const reading = { now, sentAt, receivedAt: clock.monotonicNow() };
    record = recordAfterSync(record, reading, {
      offset: clock.offset,
      shiftMs: clock.shiftMs(),
      isStale: clock.isStale(),
      writesFailed,
    });
    clock.synchronise(reading, record);
  }
  sync();
  return Object.assign(clock, { sync });
}
const elsewhere = () => replica({ bootedAt: START - 7 * DAY });

function expectNear(actual: number, expected: number, within = 10) {
  expect(Math.abs(actual - expected)).toBeLessThanOrEqual(within);
}

test.each([200, 2000, 10 * MINUTE, DAY, -200, -2000, -DAY])(
  'a step of %i ms moves the time, but not steady time, and is no outage',
  (step) => {
    const [first, second] = [replica(), elsewhere()];
    skew += step;
    time += 900;
    first.sync();
    expectNear(first.now(), time + step);
    expectNear(second.now(), time);
    for (const clock of [first, second]) expectNear(clock.steadyNow(), time);
    second.sync();
    expectNear(second.now(), time + step);
    expectNear(second.steadyNow(), time);
    expect(second.resumedAt()).toBeLessThan(START + step - MINUTE);
  },
);

test('a slow reply is no step, and does not shake the time', () => {
  const clock = replica();
  for (const delay of [{ there: 800 }, { back: 800 }]) {
    clock.sync(delay);
    expectNear(clock.now(), time);
  }
  expect(clock.shiftMs()).toBe(0);
});

test('without a recent sync it assumes an outage that ends only now', () => {
  const clock = replica();
  time += OUTAGE_MS - 2;
  expect(clock.resumedAt()).toBe(0);
  time += 1;
  expect(clock.resumedAt()).toBe(clock.now());
});

test.each([0, DAY, -MINUTE, -DAY])(
  'an outage is noticed beside a step of %i ms, and counts only with none',
  (step) => {
    const clock = replica();
    time += MINUTE;
    skew += step;
    clock.sync();
    expectNear(clock.steadyNow(), step === 0 ? time : time - MINUTE);
    expectNear(clock.resumedAt(), clock.now());
  },
);

test('a restart on the same machine is only an outage', () => {
  replica();
  time += 10 * MINUTE;
  const restarted = replica();
  expect(restarted.shiftMs()).toBe(0);
  expectNear(restarted.resumedAt(), time);
});

test.each([
  ['a step forward', 10 * MINUTE, replica],
  ['a step back', -DAY, replica],
  ['another machine', 0, elsewhere],
])('a gap that no one has counted, with %s, uses up no steady time', (_, step, start) => {
  const stoppedAt = replica().steadyNow();
  time += 5000;
  skew += step;
  const restarted = start();
  expectNear(restarted.steadyNow(), stoppedAt);
  expectNear(restarted.now(), time + step);
  expectNear(restarted.resumedAt(), restarted.now());
});

test('a failover to a database with another time and an older record uses up no steady time', () => {
  const clock = replica();
  const [older, recordedAt] = [record, time];
  skew += DAY;
  clock.sync();
  [record, skew] = [older, 10 * MINUTE];
  time += 1000;
  clock.sync();
  expectNear(clock.steadyNow(), recordedAt);
  expectNear(clock.now(), time + 10 * MINUTE);
});

test('a machine that was suspended does not take the others back with it', () => {
  const machine = { bootedAt: START - DAY };
  const [sleeper, other] = [replica(machine), elsewhere()];
  for (let second = 0; second < 60; second++) other.sync({ there: 999 });
  machine.bootedAt += MINUTE;
  sleeper.sync();
  expect(record.shiftMs).toBe(0);
  expectNear(sleeper.steadyNow(), time);
});

test('through any steps, gaps, restarts and delays, steady time never gains more than a gap between syncs', () => {
  const delay = fc.integer({ min: 0, max: 40 });
  const round = fc.record({
    who: fc.nat(2),
    waits: fc.oneof(fc.nat(1000), fc.nat(MINUTE)),
    step: fc.oneof(
      fc.constant(0),
      fc.integer({ min: 5, max: 100_000 }),
      fc.integer({ min: -100_000, max: -5 }),
    ),
    restarts: fc.nat(5).map((n) => n === 0),
    there: delay,
    back: delay,
  });
  fc.assert(
    fc.property(fc.array(round, { maxLength: 40 }), (rounds) => {
      reset();
      const machines = [1, 2, 3].map((days) => ({ bootedAt: START - days * 1e9 }));
      const clocks = machines.map((machine) => replica(machine));
      let leastLead = 0;
      for (const { who, waits, step, restarts, ...delays } of rounds) {
        time += waits;
        skew += step * 1000;
        if (restarts) clocks[who] = replica(machines[who]);
        else clocks[who]!.sync(delays);
        const lead = clocks[who]!.steadyNow() - time;
        // Where replicas disagree about the time since the last sync, either may have its way.
        expect(lead).toBeLessThan(leastLead + OUTAGE_MS + 200);
        expectNear(clocks[who]!.now(), time + skew, 100);
        leastLead = Math.min(leastLead, lead);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});
