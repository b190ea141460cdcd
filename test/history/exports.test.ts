import { isoTime } from '../../src/domain/index.js';
import { explain, readIncident, replay, stepsOf, type WhatIf } from '../../src/replay/index.js';
import { describeExplanation } from '../../src/wording/index.js';
import { forAnyHistory, PROJECT, type Step, World } from '../domain/properties-world.js';
import { exportOf } from './export-of.js';

const exported = (world: World, choice = 0) => exportOf(PROJECT, world.events, world.now + 1, choice);
const play = async (steps: Step[], whatIf?: WhatIf) =>
  replay(readIncident(await exported(World.after(steps))), whatIf);
const publish = (more = {}) => ({ step: 'publish', ...more });
const wait = (seconds: number) => ({ step: 'wait', ms: seconds * 1000 });
const succeed = { step: 'complete', id: 'dep-0', outcome: 'succeeded' };
const saga = { step: 'saga', environment: 'production' };

test('any export, from any point, has no secrets and reproduces every recorded decision', () =>
  forAnyHistory(async (world, choice) => {
    const text = await exported(world, choice);
    expect(text).not.toMatch(/token-of|key-\d|secrets/);
    const { differences, lanes, observed, replayed } = replay(readIncident(text));
    expect(differences).toEqual([]);
    expect(replayed).toEqual(observed);
    expect(lanes.map((lane) => lane.replayed)).toEqual(lanes.map((lane) => lane.observed));
  }, 300));

test('under any what-if, nothing overlaps and everything that gets the claim ends, in order', () =>
  forAnyHistory(async (world, choice) => {
    const onConflict = ([undefined, 'reject', 'queue', 'latest', 'cancel'] as const)[choice % 5];
    const whatIf = {
      onConflict,
      leaseSeconds: [1, 60, 3600][choice % 3],
      debounceSeconds: [0, 10][choice % 2],
    };
    const result = replay(readIncident(await exported(world, choice)), whatIf);
    expect(result.replayed.overlaps).toBe(0);
    for (const lane of result.lanes) {
      const { claimedAt, startedAt = claimedAt, endedAt } = lane.replayed;
      if (claimedAt) expect([claimedAt <= startedAt!, startedAt! <= endedAt!]).toEqual([true, true]);
      const explanation = explain(result, lane);
      const words = [
        ...stepsOf(lane.replayed).map((step) => step.text),
        ...(explanation ? describeExplanation(explanation) : []),
      ];
      expect(words.join()).not.toMatch(/undefined|NaN|null|9000-/);
    }
  }, 300));

test('the grace after an outage is reproduced, and a record without it shows as a difference', async () => {
  const text = await exported(World.after([publish(), { step: 'outage', ms: 400_000 }, wait(10), publish()]));
  expect(replay(readIncident(text))).toMatchObject({ differences: [], replayed: { rejected: 1 } });

  const { differences, replayed } = replay(readIncident(text.replaceAll(/,"resumedAt":"[^"]+"/g, '')));
  expect(differences).toMatchObject([
    {
      requestId: 'req-1',
      recorded: 'PublishRequested',
      replayed: expect.stringMatching(/^DeploymentAbandoned/),
    },
  ]);
  expect(replayed).toMatchObject({ started: 2, abandoned: 1 });
});

test('a heartbeat that leaves no event is reproduced from the events that it caused', async () => {
  const queued = (sequence: number) => publish({ onConflict: 'queue', sequence, leaseSeconds: 5 });
  const freeze = { step: 'freeze', name: 'a', environment: 'production', forMs: 20_000 };
  const inTurn = [
    publish({ sequence: 1 }),
    queued(3),
    queued(2),
    succeed,
    freeze,
    { ...succeed, id: 'dep-1' },
  ];
  // The last waiter is both overdue and outdated. Only its heartbeat keeps it from being abandoned.
  const text = await exported(World.after([...inTurn, wait(30), { step: 'heartbeat', id: 'dep-2' }]));
  expect(replay(readIncident(text))).toMatchObject({ differences: [], replayed: { superseded: 1 } });
  expect(replay(readIncident(text.replace(',"heartbeatOf":"dep-2"', ''))).replayed.abandoned).toBe(1);
});

test('a longer lease would have let a stalled holder finish, and a shorter one would have ended it', async () => {
  const late = [publish({ leaseSeconds: 60 }), wait(60), saga, wait(30), succeed];
  expect((await play(late)).observed).toMatchObject({ abandoned: 1, falseFailures: 1, live: [] });
  expect((await play(late, { leaseSeconds: 300 })).replayed).toMatchObject({
    abandoned: 0,
    live: [{ version: 'v0' }],
  });

  const stalled = [publish(), wait(200), { step: 'heartbeat', id: 'dep-0' }, wait(10), succeed];
  expect((await play(stalled, { leaseSeconds: 250 })).replayed.abandoned).toBe(0);
  expect((await play(stalled, { leaseSeconds: 60 })).replayed).toMatchObject({
    abandoned: 1,
    falseFailures: 1,
  });
});

test('a what-if keeps the freezes and what operators did', async () => {
  const freeze = { step: 'freeze', name: 'a', environment: 'production', forMs: 90_000 };
  const release = { step: 'forceRelease', id: 'dep-0' };
  const steps = [
    publish(),
    wait(1),
    publish(),
    wait(1),
    freeze,
    wait(8),
    release,
    wait(1),
    publish(),
    wait(100),
  ];
  const result = await play(steps, { onConflict: 'queue' });
  const [first, second, third] = result.lanes.map((lane) => lane.replayed);
  expect(first).toMatchObject({ reason: 'forced', endedAt: result.from + 10_000 });
  expect(second).toMatchObject({ answer: 202, claimedAt: result.from + 92_000 });
  expect(third).toMatchObject({ answer: 423 });
  expect(explain(result, result.lanes[2]!)!.freeze).toMatchObject({
    endedAt: isoTime(result.from + 92_000),
    liftedBy: null,
  });
});

test.each([
  [1, []],
  [
    60,
    [
      {
        recorded: expect.stringMatching(/^DeploymentClaimed/),
        replayed: expect.stringContaining('environment_frozen'),
      },
    ],
  ],
])(
  'a claim %i s after a freeze is a difference only if the replica must have known of it',
  async (seconds, expected) => {
    const { events, now } = World.after([wait(seconds), publish()]);
    const [frozen] = World.after([{ step: 'freeze', name: 'a', environment: 'production' }]).events;
    expect(
      replay(readIncident(await exportOf(PROJECT, [frozen!, ...events], now))).differences,
    ).toMatchObject(expected);
  },
);

test('an explanation does not say that a deploy still runs, when the export only ends before it does', async () => {
  const result = await play([publish(), wait(1), publish()]);
  expect(describeExplanation(explain(result, result.lanes[1]!)!).at(-1)).toMatch(
    /it was running when the window ends/,
  );
});
