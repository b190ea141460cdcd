import {
  byWorker,
  call,
  claimed,
  done,
  granted,
  type Line,
  of,
  running,
  spell,
  succeeded,
  testCatches,
  testPasses,
} from './planted-faults.js';

const FLOOR = 1_800_000_000_000;
const inControl = { project: null, environment: null };
const recovery: Line = [10, 'RecoveryStarted', { fenceFloor: FLOOR, pauseSeconds: 60 }, inControl];
const pauseEnded = (environment: string): Line => [
  11,
  'RecoveryPauseEnded',
  { project: '*', environment },
  inControl,
];
const extended = (environment: string): Line => [
  10,
  'RecoveryPauseExtended',
  { project: 'shop', environment, pauseSeconds: 600 },
  inControl,
];
const shifted = (lines: Line[], clockShiftMs: number) =>
  lines.map(([at, type, data]): Line => [at, type, data, { clockShiftMs }]);

// The store forgot the grant of `a`, and then granted `b`.
const losses = [{ from: 0, until: 5 }];
const afterPause = [recovery, ...claimed(70, 'b', FLOOR)];
const grantOfB = (fence: number) =>
  call('publish', 70, 201, { granted: true, deployment: { ...running, id: 'b', fence } });
const startOfA = (sentAt: number) =>
  call('start', sentAt, 200, { deployment: running, claimToken: `${sentAt}` });

testCatches('Safe recovery', [
  ['a claim within the pause', [recovery, ...claimed(69, 'b', FLOOR)], {}, 1],
  ["one within the environment's longest lease", [...done, recovery, ...claimed(309, 'b', FLOOR)], {}, 4],
  [
    'one within a pause that a replica extended',
    [recovery, extended('production'), ...claimed(609, 'b', FLOOR)],
    {},
    1,
  ],
  [
    'one within an extension that outlasts a second recovery',
    [recovery, extended('production'), recovery, ...claimed(609, 'b', FLOOR)],
    {},
    1,
  ],
  ['one after a step of the clock', [recovery, ...shifted(claimed(620, 'b', FLOOR), 600_000)], {}, 1],
  [
    'one after the pause was ended elsewhere',
    [recovery, pauseEnded('pr-*'), ...claimed(12, 'b', FLOOR)],
    {},
    1,
  ],
  ['a fence that goes on from the log', [...done, recovery, ...claimed(310, 'b', 2)], {}, 4],
  [
    'a start of work from before',
    [...claimed(0, 'a', 1, byWorker), recovery, of(400, 'Started', 'a')],
    {},
    2,
  ],
  ['a forgotten holder still at work', afterPause, { losses, work: [spell('a', 0, 71), spell('b', 70, 80)] }],
  [
    'a forgotten holder at work under the same lock',
    afterPause,
    {
      losses,
      work: [
        { ...spell('a', 0, 71), project: 'blog', locks: { db: 'exclusive' } },
        { ...spell('b', 70, 80), locks: { db: 'shared' } },
      ],
    },
  ],
  ['a forgotten fence given again', [], { losses, calls: [granted, grantOfB(1)] }],
  [
    'a fence below a forgotten one',
    [],
    {
      losses,
      calls: [
        { ...grantOfB(12), sentAt: 0, reply: { ...grantOfB(12).reply, at: 1 } },
        { ...granted, sentAt: 70 },
      ],
    },
  ],
  [
    'certainty after a forgotten deploy',
    [],
    {
      losses,
      calls: [grantOfB(2), call('getEnvironment', 80, 200, { live: succeeded, liveUncertain: null })],
    },
  ],
  ['a forgotten start made again', [], { losses, calls: [startOfA(0), startOfA(70)] }],
]);

testCatches('Nothing lost', [
  ['a grant that is missing outside any loss', [], { losses: [{ from: 2, until: 5 }], calls: [granted] }],
]);

testPasses([
  ['a claim after an extended pause', [recovery, extended('production'), ...claimed(610, 'b', FLOOR)]],
  [
    'a claim while another environment has a longer pause',
    [recovery, extended('staging'), ...claimed(70, 'b', FLOOR)],
  ],
  [
    'a forgotten holder that stopped in the pause',
    afterPause,
    { losses, calls: [granted, grantOfB(FLOOR)], work: [spell('a', 0, 69), spell('b', 70, 80)] },
  ],
  ['a pause that an admin ended', [recovery, pauseEnded('prod*'), ...claimed(12, 'b', FLOOR)]],
  ['a known holder that finishes in the pause', [...claimed(0, 'a', 1), recovery, of(20, 'Succeeded', 'a')]],
]);
