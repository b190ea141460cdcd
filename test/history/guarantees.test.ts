import { type Guarantee, GuaranteeCheck } from '../../src/guarantees/index.js';
import { checkGuarantees, describeViolation } from '../support/guarantees.js';
import {
  asked,
  byWorker,
  call,
  claimed,
  completed,
  done,
  granted,
  held,
  inFormat1,
  type Line,
  log,
  lost,
  of,
  type PlantedFault,
  queued,
  refused,
  rejected,
  resumed,
  running,
  silent,
  spell,
  stale,
  START,
  testCatches,
  testPasses,
  token,
} from './planted-faults.js';

const stopping: Line[] = [...queued(1, 'b'), [1, 'CancellationRequested', { deploymentId: 'a' }]];
const postponed: Line = [300, 'StartPostponed', { deploymentId: 'a' }];

const violations: Partial<Record<Guarantee, PlantedFault[]>> = {
  'One holder': [
    ['a second claim', [...held, ...claimed(1, 'b', 2)], {}, 3],
    ['a fence that does not rise', [...done, ...claimed(6, 'b', 1)], {}, 4],
    ['a publish that fails the holder first', [...held, of(1, 'Failed', 'a'), ...claimed(1, 'b', 2)], {}, 3],
    ['a running deployment superseded', [...held, of(1, 'Superseded', 'a')], {}, 2],
    ['a publish that stops a task', [...claimed(0, 'a', 1, { kind: 'task' }), ...stopping], {}, 4],
    ['a publish that stops a rollback', [...claimed(0, 'a', 1, { rollbackTo: 'z' }), ...stopping], {}, 4],
    [
      'an approval that stops a task',
      [
        ...claimed(0, 'a', 1, { kind: 'task' }),
        ...queued(1, 'b'),
        of(2, 'Approved', 'b'),
        [2, 'CancellationRequested', { deploymentId: 'a' }],
      ],
      {},
      5,
    ],
    [
      'two clients at work',
      [...done, ...claimed(6, 'b', 2)],
      { work: [spell('a', 0, 10), spell('b', 9, 12)] },
    ],
  ],
  'One start': [
    [
      'a second start',
      [...claimed(0, 'a', 1, byWorker), of(1, 'Started', 'a'), of(2, 'Started', 'a')],
      {},
      3,
    ],
    ['a claim for what had ended', [...done, of(6, 'Claimed', 'a', { fence: 2 })], {}, 3],
    ['a dispatch with no claim', [...held, ...queued(1, 'b')], { dispatched: ['a', 'b'] }],
    ['a token for two requests', held, { calls: [granted, { ...granted, sentAt: 1 }] }],
  ],
  'True answers': [
    ['a refusal for what had ended', [...done, ...rejected(6, 'a')], {}, 4],
    ['a grant for what was queued', queued(0, 'a'), { calls: [granted] }, 1],
    ['another fence', claimed(0, 'a', 2), { calls: [granted] }, 1],
    ['another code than the log has', [...held, ...rejected(1, 'a')], { calls: [refused('slug_taken')] }, 3],
    ['claim_lost for a live claim', held, { calls: [granted, lost] }],
    ['an answer from a stale cache', done, { calls: stale('cancel') }],
  ],
  'Nothing lost': [
    ['a request followed by something else', [...held, asked(1, null), of(2, 'Heartbeat', 'a')], {}, 2],
    ['a request at the end', [...held, asked(1, null)], {}, 2],
    ['an acknowledged completion that is missing', held, { calls: [granted, completed] }],
    ['a refusal that is missing', held, { calls: [refused('publish_in_progress')] }],
  ],
  'Silence ends a claim': [
    ['an abandonment after 4:59', [...held, of(299, 'Abandoned', 'a', silent)], {}, 2],
    [
      'one despite a heartbeat',
      [...held, of(200, 'Heartbeat', 'a'), of(400, 'Abandoned', 'a', silent)],
      {},
      3,
    ],
    ['one within the grace of an outage', [...held, of(459, 'Abandoned', 'a', silent, resumed)], {}, 2],
    ['a second one', [...held, of(300, 'Abandoned', 'a', silent), of(301, 'Abandoned', 'a', silent)], {}, 3],
    [
      'one that a step of the clock caused',
      [...held, of(600, 'Abandoned', 'a', silent, { clockShiftMs: 590_000 })],
      {},
      2,
    ],
    [
      'one just after a postponement',
      [...claimed(0, 'a', 1, byWorker), postponed, of(301, 'Abandoned', 'a')],
      {},
      3,
    ],
    ['a running holder spared', [...held, postponed], {}, 2],
    [
      "a request's own start timeout ignored",
      [...claimed(0, 'a', 1, { ...byWorker, startTimeoutSeconds: 9 }), postponed],
      {},
      2,
    ],
    ['none at all', [...held, of(10, 'Heartbeat', 'a')], { settledAt: START + 310_000 }, 2],
  ],
  'Only the holder finishes': [
    [
      'a success once abandoned',
      [...held, of(300, 'Abandoned', 'a', silent), of(301, 'Succeeded', 'a')],
      {},
      3,
    ],
    ['a heartbeat after the end', [...done, of(6, 'Heartbeat', 'a')], {}, 3],
    [
      'an approval of what was running',
      [...held, [1, 'ApprovalGiven', { deploymentId: 'a', person: 'bob' }]],
      {},
      2,
    ],
    ["a waiter's success", [...held, ...queued(1, 'b'), of(2, 'Succeeded', 'b')], {}, 4],
    ['a cancel that ends a running deployment', [...held, of(1, 'Cancelled', 'a', { reason: 'now' })], {}, 2],
    ["another's token accepted", done, { calls: [granted, { ...completed, claimToken: 'guess' }] }],
    ['live with no success', held, { calls: [call('getEnvironment', 5, 200, { live: running })] }],
  ],
  'Fail closed': [
    ['a grant while the store is down', held, { calls: [granted], outages: [{ from: 0, until: 9 }] }],
    ['a 500', [], { calls: [call('publish', 0, 500, {})] }],
    ['a late 503', [], { calls: [{ ...granted, reply: { at: 5001, status: 503, body: {} } }] }],
    ['a 503 with a token', [], { calls: [call('publish', 0, 503, token)] }],
  ],
  'Views are disposable': [
    ['a row that differs', [], { views: [{ name: 'audit', kept: [{ seq: 1 }], rebuilt: [{ seq: 2 }] }] }],
    ['a row too many', [], { views: [{ name: 'audit', kept: [{ seq: 1 }], rebuilt: [] }] }],
    ['a read of an older revision', done, { calls: stale('getDeployment') }],
    ['a read that finds nothing', held, { calls: [granted, call('getDeployment', 5, 404, {})] }],
  ],
};

for (const [guarantee, faults] of Object.entries(violations)) testCatches(guarantee as Guarantee, faults);

testPasses([
  ['a publish that stops a deploy', [...held, ...stopping]],
  [
    'a task that a publish stopped in format 1',
    inFormat1([...claimed(0, 'a', 1, { kind: 'task' }), ...stopping]),
  ],
  [
    'a claim that waits for a busy worker',
    [...claimed(0, 'a', 1, byWorker), postponed],
    { settledAt: START + 599_000 },
  ],
]);

test('a sound history passes, with unknown outcomes and reads that overlap writes', () => {
  const lines = [
    ...done,
    ...claimed(6, 'b', 2),
    ...rejected(7, 'b'),
    of(460, 'Abandoned', 'b', silent, resumed),
  ];
  const calls = [
    granted,
    completed,
    call('getDeployment', 10, 200, { deployment: running }),
    { route: 'publish', project: 'shop', sentAt: 20 },
    call('publish', 30, 503, { code: 'store_unavailable', requestId: 'req-7' }),
  ];
  const work = [spell('a', 0, 10), spell('b', 10, 20)];
  expect(
    checkGuarantees(log(...lines), { calls, work, dispatched: ['a', 'a'], settledAt: Infinity }),
  ).toEqual([]);
});

test('a gap in a stream is named, and each guarantee is reported once', () => {
  const entries = log(...held, ...[1, 2, 3, 4].map((at) => of(at, 'Heartbeat', 'a')));
  const withGaps = entries.filter(({ revision }) => revision !== 2 && revision !== 4);
  expect(checkGuarantees(withGaps).map(describeViolation)).toEqual([
    'Nothing lost: Revision 3 stands where revision 2 should.\n' +
      '  Event 3 of project-shop: DeploymentHeartbeat at 2027-03-01T12:00:02.000Z, request req-2',
  ]);
});

test('the state of the checkers does not grow with the log', () => {
  const reachable = (length: number) => {
    const check = new GuaranteeCheck();
    const cycles = Array.from({ length }, (_, n) => [
      ...claimed(2 * n, `d${n}`, n + 1),
      of(2 * n + 1, 'Succeeded', `d${n}`),
    ]);
    for (const entry of log(...cycles.flat())) check.see(entry);
    expect(check.finish()).toEqual([]);
    const objects = new Set<object>([check]);
    for (const object of objects) {
      for (const inner of object instanceof Map ? object.values() : Object.values(object)) {
        if (typeof inner === 'object' && inner) objects.add(inner);
      }
    }
    return objects.size;
  };
  expect(reachable(500)).toBe(reachable(150));
});
