import { byWorker, call, type Line, of, running, silent, testPasses } from './planted-faults.js';
import {
  cites,
  granted,
  inControl,
  policy,
  testPolicyFaults,
  turn,
  waits,
  wentOut,
  within,
} from './planted-policies.js';

const none = { policies: undefined };
const removal: Line = [20, 'PolicyRemoved', { name: 'rules', revision: 2 }, inControl];
const overridden = (at: number, deploymentId: string): Line => [at, 'PolicyOverridden', { deploymentId }];
const override = { override: 'urgent' };

describe('which policies a decision applied', () => {
  const acknowledged = call('setPolicy', 0, 200, { policy: { revision: 1 } });
  const publishedAt = (sentAt: number) => call('publish', sentAt, 201, { deployment: running });
  const file = [policy({}), policy({}, { name: 'more', revision: 2 })];

  testPolicyFaults([
    ['a request that leaves one out', [policy({}), ...granted(12, 'a', none)], 'left out the policy "rules"'],
    [
      'a claim that leaves out one that came while it waited',
      [...waits(0, 'a', none), policy({}, { at: 1 }), turn(20, 'a', none)],
      'The claim of a left out',
    ],
    [
      'a start that leaves one out',
      [policy({}), ...granted(1, 'a', byWorker), of(20, 'Started', 'a')],
      'The start of a left out',
    ],
    ['half of a file', [...file, ...granted(1, 'a')], 'left out the policy "more"'],
    ['one that never existed', granted(1, 'a'), 'was not in force'],
    ['one of another kind', [policy({ kinds: ['task'] }), ...granted(1, 'a')], 'was not in force'],
    [
      'one that had been replaced',
      [policy({}), policy({}, { at: 1, revision: 2 }), ...granted(20, 'a')],
      'was not in force',
    ],
    [
      'one left out after its acknowledgement',
      [policy({}), ...granted(1, 'a', none)],
      'left out',
      { calls: [acknowledged, publishedAt(2)] },
    ],
  ]);
  testPasses([
    [
      'a policy that a replica has not heard of yet',
      [policy({}), ...granted(1, 'a', none)],
      { calls: [acknowledged, publishedAt(0)] },
    ],
    ['a removal that it has not heard of yet', [policy({}), removal, ...granted(21, 'a')]],
    ['a removal that it has heard of', [policy({}), removal, ...granted(21, 'a', none)]],
    [
      'policies of other places and kinds',
      [
        policy({ project: 's*x*p' }),
        policy({ kinds: ['task'] }, { name: 'tasks', revision: 2 }),
        ...granted(20, 'a', none),
      ],
    ],
  ]);
});

describe('who may ask and run, and where', () => {
  const started = (teams?: string[]) => of(2, 'Started', 'a', { ...cites, teams }, { principal: 'runner' });
  const deployerToken: Line = [0, 'TokenCreated', { name: 'ci', role: 'deployer' }, inControl];
  const closed = policy({ deployers: ['release-*', 'team:ci'] });

  testPolicyFaults([
    ['a deployer that is only named like the team', [closed, ...granted(1, 'a')], '"deployers"'],
    ['a caller that is no worker', [policy({ workers: ['runner'] }), ...granted(1, 'a')], '"workers"'],
    [
      'a start by another worker',
      [policy({ workers: ['team:runners'] }), ...granted(1, 'a', byWorker), started()],
      '"workers"',
    ],
    [
      'an unknown environment',
      [policy({ onlyEnvironments: ['prod', 'pr-*'] }), ...granted(1, 'a')],
      '"onlyEnvironments"',
    ],
    [
      'a deploy with no sequence',
      [policy({ requireSequence: true }), ...granted(1, 'a')],
      '"requireSequence"',
    ],
    [
      'an override that no event reports',
      [closed, ...granted(1, 'a', override), of(2, 'Succeeded', 'a')],
      'no event says so',
    ],
    ["a deployer's override", [deployerToken, ...granted(20, 'a', { ...override, ...none })], 'no admin'],
  ]);
  testPasses([
    ["a deployer in the policy's team", [closed, ...granted(1, 'a', { teams: ['ci'] })]],
    [
      'a start by a worker',
      [policy({ workers: ['team:run*'] }), ...granted(1, 'a', byWorker), started(['runners'])],
    ],
    ['a task with no sequence', [policy({ requireSequence: true }), ...granted(1, 'a', { kind: 'task' })]],
    ['an override', [closed, ...granted(1, 'a', override), overridden(1, 'a'), of(2, 'Succeeded', 'a')]],
  ]);
});

describe('approvals', () => {
  const twoOfRelease = policy({ approvals: { count: 2, from: ['team:release'] } });
  const asked: Line[] = [
    twoOfRelease,
    ...waits(1, 'a', { person: 'alice', runBy: 'orchestrator' }),
    [1, 'ApprovalRequested', { deploymentId: 'a' }],
  ];
  const by = (person: string, more = {}, at = 2): Line => [
    at,
    'ApprovalGiven',
    { deploymentId: 'a', person, teams: ['release'], ...more },
    { principal: `token-of-${person}` },
  ];
  const approved = [...asked, by('bob'), by('carol')];
  const later = [...granted(3, 'b', override), overridden(3, 'b'), of(4, 'Succeeded', 'b')];

  testPolicyFaults([
    ['too few', [...asked, by('bob'), turn(5, 'a')], '"approvals"'],
    [
      'one from outside the team',
      [...asked, by('bob'), by('dave', { teams: [] }), turn(5, 'a')],
      '"approvals"',
    ],
    ['two from one person', [...asked, by('bob'), by('github:bob', { aliases: ['bob'] })], 'twice'],
    ["the requester's own", [...asked, by('alice')], 'had asked'],
    [
      "the requester's under another name",
      [...asked, by('github:alice', { aliases: ['alice'] })],
      'had asked',
    ],
    ["the requester's token", [...asked, by('ci')], 'had asked'],
    ['one from no person', [...asked, by('')], 'no person'],
    ['one after 24 hours', [...asked, by('bob', {}, 86_402)], '24 hours'],
    [
      'a claim after a decline',
      [...approved, [3, 'ApprovalDeclined', { deploymentId: 'a' }], turn(5, 'a')],
      'declined',
    ],
    ['a claim after a later request has started', [...approved, ...later, turn(5, 'a')], 'later request'],
    ['approvals of another deployment', [...approved, ...granted(3, 'b')], '"approvals"'],
  ]);
  testPasses([['enough approvals', [...approved, turn(5, 'a')]]]);
});

describe('rollbacks', () => {
  const guarded = (at: number) => policy({ approvals: { count: 1 }, requireSequence: true }, { at });
  const v1 = { version: 'v1', metadata: { image: 'one' } };
  const history = [...wentOut(1, 'a', v1), ...wentOut(3, 'b', { version: 'v2' })];
  const toV1 = { ...v1, rollbackTo: 'a', targetFence: 1 };
  const many = Array.from({ length: 120 }, (_, n) =>
    wentOut(10 + 2 * n, `d${n}`, { version: `n${n}` }),
  ).flat();

  testPolicyFaults([
    [
      'one with other metadata',
      [...history, guarded(5), ...granted(6, 'c', { ...toV1, metadata: { image: 'new' } })],
      'against',
    ],
    [
      'one to what never succeeded',
      [...history, guarded(5), ...granted(6, 'c', { ...toV1, version: 'v9' })],
      'against',
    ],
    [
      'one to a version that was left behind',
      [
        ...history,
        ...wentOut(5, 'c', toV1),
        guarded(7),
        ...granted(8, 'd', { version: 'v2', rollbackTo: 'b', targetFence: 3 }),
      ],
      'against',
    ],
    [
      'one after a destroy',
      [...history, ...wentOut(5, 'c', { kind: 'destroy' }), guarded(7), ...granted(8, 'd', toV1)],
      'against',
    ],
  ]);
  testPasses([
    ['a rollback that only restores', [...history, guarded(5), ...granted(6, 'c', toV1)]],
    [
      'one to a success that the checker has forgotten',
      [...history, ...many, guarded(300), ...granted(301, 'c', toV1)],
    ],
  ]);
});

describe('after and from', () => {
  const staged = (at: number, id: string, request: object) =>
    within({ environment: 'staging' }, wentOut(at, id, request));
  const [v1, v2] = [{ version: 'v1', metadata: { image: 'one' } }, { version: 'v2' }];
  const soaking = [policy({ after: { environment: 'staging', soakSeconds: 60 } }), ...staged(1, 'a', v1)];
  const rolledBack = [...soaking, ...staged(3, 'b', v2), ...staged(5, 'c', { ...v1, rollbackTo: 'a' })];
  const promotion = { ...v1, from: 'staging', promotedFrom: { environment: 'staging', deploymentId: 'a' } };
  const failed = within({ environment: 'staging' }, [...granted(3, 'b', none), of(4, 'Failed', 'b')]);

  testPolicyFaults([
    ['a version that was not staged', [...soaking, ...granted(70, 'z', v2)], '"after"'],
    [
      'one that only a task had',
      [...soaking, ...staged(3, 'b', { ...v2, kind: 'task' }), ...granted(70, 'z', v2)],
      '"after"',
    ],
    ['other metadata', [...soaking, ...granted(70, 'z', { version: 'v1' })], '"after"'],
    ['too short a soak', [...soaking, ...granted(61, 'z', v1)], '"after"'],
    [
      'a soak that a step of the clock ended',
      [...soaking, ...within({ clockShiftMs: 60_000 }, granted(70, 'z', v1))],
      '"after"',
    ],
    ['a version that was rolled back there', [...rolledBack, ...granted(70, 'z', v2)], '"after"'],
    [
      'a promotion of what is no longer live',
      [...soaking, ...staged(3, 'b', v2), ...granted(70, 'z', promotion)],
      'not certainly live',
    ],
    [
      'a promotion after a failure',
      [...soaking, ...failed, ...granted(70, 'z', promotion)],
      'not certainly live',
    ],
    [
      'a promotion of another version',
      [...soaking, ...granted(70, 'z', { ...promotion, ...v2 })],
      'another version',
    ],
  ]);
  testPasses([
    ['a promotion that has soaked', [...soaking, ...granted(62, 'z', promotion)]],
    [
      'a version that has succeeded again since its rollback',
      [...rolledBack, ...staged(7, 'd', v2), ...granted(70, 'z', v2)],
    ],
  ]);
});

describe('holds', () => {
  const failed = [policy({ holdOnFailure: true }), ...granted(1, 'a'), of(2, 'Failed', 'a')];
  const abandoned = (how: object) => [
    policy({ holdOnAbandon: true }),
    ...granted(1, 'a'),
    of(301, 'Abandoned', 'a', how),
  ];

  testPolicyFaults([
    ['a claim after a failure', [...failed, ...granted(3, 'b')], 'on hold for a'],
    ['a claim after an abandonment', [...abandoned(silent), ...granted(302, 'b')], 'on hold for a'],
  ]);
  testPasses([
    [
      'a claim after the release',
      [...failed, [3, 'HoldReleased', { deploymentId: 'a' }], ...granted(4, 'b')],
    ],
    ['a repair', [...failed, ...granted(3, 'b', override)]],
    ['a claim after a force-release', [...abandoned({ reason: 'forced' }), ...granted(302, 'b')]],
  ]);
});
