import {
  call,
  claimed,
  done,
  held,
  inFormat1,
  type Line,
  of,
  queued,
  running,
  succeeded,
  testCatches,
  testPasses,
} from './planted-faults.js';

const then = (ending: string, request = {}) => [...done, ...claimed(6, 'b', 2, request), of(7, ending, 'b')];
const second = { ...running, id: 'b', fence: 2, revision: 4 };
const secondBegan = call('publish', 20, 201, { deployment: second });
const read = (sentAt: number, more = {}) =>
  call('getEnvironment', sentAt, 200, { live: succeeded, current: null, liveUncertain: null, ...more });
const certain = { calls: [secondBegan, read(30)] };

const lateResult: Line[] = [
  ...claimed(0, 'z', 1),
  of(1, 'Abandoned', 'z', { reason: 'forced' }),
  ...claimed(2, 'a', 2),
  of(3, 'Succeeded', 'a'),
  [4, 'LateResultReported', { deploymentId: 'z', kind: 'deploy' }],
  ...claimed(5, 'b', 3, { kind: 'task' }),
];

const replacing = (waiter: object, newer: object): Line[] => [
  ...held,
  ...queued(1, 'b', waiter),
  ...queued(2, 'c', newer),
  of(2, 'Superseded', 'b', { reason: 'replaced', supersededBy: 'c' }),
];
const toldSameVersion = (inTheWay: object) => ({
  calls: [
    call(
      'publish',
      5,
      409,
      { sameVersion: true, deployment: { ...running, ...inTheWay } },
      { version: 'v9' },
    ),
  ],
});

testCatches('True status', [
  ['certainty after a cancelled deploy', then('Cancelled'), certain],
  ['certainty after a failed destroy', then('Failed', { kind: 'destroy' }), certain],
  [
    'certainty after a late result',
    lateResult,
    { calls: [read(30, { current: { ...second, revision: 8 } })] },
  ],
  [
    'certainty that nothing is live',
    [...held, of(1, 'Failed', 'a')],
    { calls: [secondBegan, read(30, { live: null })] },
  ],
  [
    'a task shown as live',
    [...claimed(0, 'a', 1, { kind: 'task' }), of(5, 'Succeeded', 'a')],
    { calls: [read(9)] },
  ],
  ['a success that never was', held, { calls: [call('getDeployment', 9, 200, { deployment: succeeded })] }],
  ['a success of another version', done, { calls: [read(9, { live: { ...succeeded, version: 'v2' } })] }],
  ['sameVersion for a task', held, toldSameVersion({ kind: 'task', version: 'v9' })],
  ['sameVersion for another version', held, toldSameVersion({ version: 'v8' })],
  ['a task that is replaced', replacing({ kind: 'task' }, {}), {}, 6],
  ['a rollback that is replaced', replacing({ rollbackTo: 'z' }, {}), {}, 6],
  ['a deploy that a task replaces', replacing({}, { kind: 'task' }), {}, 6],
]);

testPasses([
  [
    'a read that says it is uncertain',
    then('Cancelled'),
    { calls: [secondBegan, read(30, { liveUncertain: 'b' })] },
  ],
  ['a read from before the deploy', then('Cancelled'), { calls: [read(10), secondBegan] }],
  [
    'a read that shows the deploy running',
    then('Failed'),
    { calls: [secondBegan, read(30, { current: second })] },
  ],
  ['certainty after a failed task', then('Failed', { kind: 'task' }), certain],
  [
    'certainty after a destroy',
    then('Succeeded', { kind: 'destroy' }),
    { calls: [secondBegan, read(30, { live: null })] },
  ],
  ['sameVersion for a deploy of it', held, toldSameVersion({ version: 'v9' })],
  ['a deploy that a destroy replaces', replacing({}, { kind: 'destroy' })],
  ['a task that was replaced in format 1', inFormat1(replacing({ kind: 'task' }, {}))],
]);
