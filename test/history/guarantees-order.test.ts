import {
  byWorker,
  claimed,
  held,
  inFormat1,
  type Line,
  of,
  queued,
  rejected,
  testCatches,
  testPasses,
} from './planted-faults.js';

/** One deployment after another, three events each. A number is a deploy with that sequence. */
function inTurn(...requests: (number | Record<string, unknown>)[]): Line[] {
  return requests.flatMap((each, n) => {
    const { ending = 'Succeeded', ...request } = typeof each === 'number' ? { sequence: each } : each;
    return [...claimed(n, `d${n}`, n + 1, request), of(n, ending as string, `d${n}`)];
  });
}

const hotfix = {};
const rollback = { rollbackTo: 'z' };
const override = { override: 'urgent' };
const rolledBack: Line[] = [
  ...queued(2, 'r', rollback),
  of(3, 'Failed', 'a'),
  of(3, 'Claimed', 'r', { fence: 2, runBy: 'caller' }),
  of(4, 'Succeeded', 'r'),
];
const waiterAfterRollback = [
  ...held,
  ...queued(1, 'w'),
  ...rolledBack,
  of(4, 'Claimed', 'w', { fence: 3, runBy: 'caller' }),
];
const refusedThenRun = (sequence: number) => [
  ...held,
  ...rejected(1, 'a', { counter: 'ci', sequence: 8 }),
  ...rolledBack,
  ...claimed(5, 'b', 3, { counter: 'ci', sequence }),
];

testCatches('In order', [
  ['an older pipeline after a newer one', inTurn(12, 11), {}, 4],
  ['one after a newer one that was cancelled', inTurn({ sequence: 12, ending: 'Cancelled' }, 11), {}, 4],
  ['one after a newer destroy', inTurn({ sequence: 12, kind: 'destroy' }, 11), {}, 4],
  ['an older task', inTurn(12, { sequence: 11, kind: 'task' }), {}, 4],
  ["one after another's override", inTurn(30, { sequence: 1, ...override }, 2), {}, 7],
  ['one in a named counter', inTurn({ counter: 'a', sequence: 5 }, 9, { counter: 'a', sequence: 4 }), {}, 7],
  [
    'one that a worker starts',
    [...inTurn(12), ...claimed(1, 'b', 2, { sequence: 11, ...byWorker }), of(2, 'Started', 'b')],
    {},
    5,
  ],
  ['a re-run over a hotfix', inTurn(7, hotfix, 7), {}, 7],
  ['a re-run over another counter', inTurn(7, { counter: 'b', sequence: 7 }, 7), {}, 7],
  ['a refused number after a rollback', refusedThenRun(8), {}, 10],
  ['a waiter that undoes a rollback', waiterAfterRollback, {}, 9],
]);

testPasses([
  ['a re-run', inTurn({ sequence: 7, ending: 'Failed' }, 7, { kind: 'task' }, 7)],
  [
    'a lower number of another counter',
    inTurn({ counter: 'old', sequence: 1195 }, { counter: 'new', sequence: 1 }, 1),
  ],
  ['an override', inTurn(30, { sequence: 2, ...override })],
  ['a deploy below a task', inTurn({ sequence: 9, kind: 'task' }, 6)],
  [
    'a deploy below one that never started',
    [
      ...claimed(0, 'a', 1, { sequence: 9, ...byWorker }),
      of(1, 'Cancelled', 'a', { reason: 'no' }),
      ...claimed(2, 'b', 2, { sequence: 6 }),
    ],
  ],
  ['a new number after a rollback', refusedThenRun(9)],
  ['what format 1 allowed', inFormat1(inTurn({ sequence: 12, ending: 'Cancelled' }, 11, hotfix, 11))],
  ['a waiter after a rollback in format 1', inFormat1(waiterAfterRollback)],
  [
    'a number below one that failed in format 1',
    [...inFormat1(inTurn({ sequence: 12, ending: 'Failed' })), ...claimed(1, 'b', 2, { sequence: 11 })],
  ],
]);
