import { claimed, type Line, of, spell, testPasses } from './planted-faults.js';
import { cites, granted, policy, testPolicyFaults, within } from './planted-policies.js';

const migrations = { name: 'migrations', revision: 2 };
const policies = [
  policy({ locks: { db: 'shared' } }),
  policy({ project: 'migrate', locks: { db: 'exclusive' }, holdOnFailure: true }, migrations),
];
const inMigrate = (lines: Line[]) => within({ project: 'migrate' }, lines);
const inBlog = (lines: Line[]) => within({ project: 'blog' }, lines);
const migration = (at: number, id: string, request = {}) =>
  inMigrate(granted(at, id, { policies: [migrations, ...cites.policies], ...request }));

const sharing = [...policies, ...granted(1, 'a'), ...inBlog(granted(2, 'b'))];
const migrating = [...policies, ...migration(1, 'm')];
const failed = [...migrating, ...inMigrate([of(2, 'Failed', 'm')])];
const olderThanPolicies = [...claimed(0, 'a', 1), ...policies];
const work = (mode: 'shared' | 'exclusive') => [
  { ...spell('a', 0, 10), locks: { db: 'shared' as const } },
  { ...spell('b', 9, 12), project: 'blog', locks: { db: mode } },
];

testPolicyFaults([
  [
    'a deploy during a migration',
    [...migrating, ...granted(2, 'a')],
    'm in migrate (production) had the lock "db"',
  ],
  ['a migration during a deploy', [...policies, ...granted(1, 'a'), ...migration(2, 'm')], 'a in shop'],
  [
    'one that waits for a worker',
    [...policies, ...granted(1, 'a', { runBy: 'orchestrator' }), ...migration(2, 'm')],
    'a in shop',
  ],
  [
    'an override that passes a lock',
    [...migrating, ...granted(2, 'a', { override: 'urgent' })],
    'had the lock',
  ],
  ['a deploy after a failed migration', [...failed, ...granted(3, 'a')], 'had the lock'],
  [
    'a migration during a deploy that has gained the lock',
    [...olderThanPolicies, ...migration(20, 'm')],
    'a in shop',
  ],
  [
    'two clients at work under an exclusive lock',
    sharing,
    'both worked under the lock "db"',
    { work: work('exclusive') },
  ],
]);

testPasses([
  ['two that share a lock', sharing, { work: work('shared') }],
  ['a deploy after a migration', [...migrating, ...inMigrate([of(2, 'Succeeded', 'm')]), ...granted(3, 'a')]],
  ['a repair with the kept lock', [...failed, ...migration(3, 'n', { override: 'repair' })]],
  [
    'a deploy after the hold is released',
    [...failed, ...inMigrate([[3, 'HoldReleased', { deploymentId: 'm' }]]), ...granted(4, 'a')],
  ],
]);
