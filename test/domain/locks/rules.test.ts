import {
  command,
  complete,
  database,
  freeze,
  given,
  policy,
  publish,
  queue,
  unfreeze,
  wait,
} from './specification.js';

const BUSY = { kind: 'refused', code: 'publish_in_progress', lock: 'db' };

describe('a lock', () => {
  test('is shared by any number', () => {
    given(database(), publish('shop/1'))
      .when(publish('blog/1'))
      .then({
        answer: { kind: 'accepted', deployment: { status: 'running', locks: { db: 'shared' } } },
        tickets: ['shop/1 holding', 'blog/1 holding'],
      });
  });

  test('is exclusive if any policy says so, and refuses those who will not wait', () => {
    given(database(), publish('migrate/1'))
      .when(publish('shop/1'))
      .then({ answer: BUSY, blockedBy: { deploymentId: 'migrate/1' }, tickets: ['migrate/1 holding'] });
  });

  test('costs a deploy without one no event', () => {
    const { world } = given(policy('migrate', { db: 'exclusive' }), publish('shop/1'), complete('shop/1'));
    expect(world.log.map(({ type }) => type)).toEqual([
      'PublishRequested',
      'DeploymentClaimed',
      'DeploymentSucceeded',
    ]);
  });

  test('can have the name of a property of every object', () => {
    given(policy('*', { constructor: 'exclusive' }), publish('shop/1'))
      .when(publish('blog/1'))
      .then({ answer: { ...BUSY, lock: 'constructor' } });
  });

  test('applies only to the kinds that its policy names', () => {
    given(policy('*', { db: 'exclusive' }, { kinds: ['task'] }), publish('shop/1', { kind: 'task' }))
      .when(publish('blog/1'), queue('wiki/1', { kind: 'task' }))
      .then({ deployments: { 'blog/1': 'running', 'wiki/1': 'lock' } });
  });

  test('is not taken by a rehearsal', () => {
    given(policy('*', { db: 'exclusive' }), publish('_replay/shop/1'))
      .when(publish('shop/1'))
      .then({ deployments: { '_replay/shop/1': 'running' }, tickets: ['shop/1 holding'] });
  });

  test('keeps two environments of one project apart', () => {
    given(database(), publish('migrate/1'))
      .when(publish('migrate/2', { environment: 'staging' }))
      .then({ answer: BUSY });
  });

  test('does not hide that the environment itself is busy', () => {
    given(database(), publish('migrate/1'))
      .when(publish('migrate/2', { version: '1' }))
      .then({ answer: { code: 'publish_in_progress', sameVersion: true, deployment: { id: 'migrate/1' } } });
  });

  test('is not passed by an override or a rollback', () => {
    const history = [publish('shop/1'), complete('shop/1'), publish('shop/2'), complete('shop/2')];
    given(database(), ...history, publish('migrate/1'))
      .when(publish('shop/3', { override: 'urgent' }))
      .then({ answer: BUSY })
      .when(queue('shop/back', { type: 'rollback', version: undefined }))
      .then({ deployments: { 'shop/back': 'lock' } });
  });

  test.each([
    ['succeeds', [complete('migrate/1')]],
    ['fails', [complete('migrate/1', 'failed')]],
    ['is force-released', [command('forceRelease', 'migrate/1')]],
    ['goes silent', [wait(200), command('heartbeat', 'shop/1'), wait(100)]],
  ])('is passed on when its holder %s', (_, ending) => {
    given(database(), publish('migrate/1'), queue('shop/1'))
      .when(...ending)
      .then({ deployments: { 'shop/1': 'running' }, tickets: ['shop/1 holding'] });
  });
});

describe('the queue for locks', () => {
  test('lets no later sharer pass an exclusive waiter', () => {
    given(database(), publish('shop/1'), queue('migrate/1'))
      .when(publish('blog/1'))
      .then({ answer: BUSY, blockedBy: { deploymentId: 'migrate/1', status: 'waiting' } })
      .when(queue('blog/1'), queue('wiki/1'), complete('shop/1'))
      .then({ deployments: { 'migrate/1': 'running', 'blog/1': 'lock', 'wiki/1': 'lock' } })
      .when(complete('migrate/1'))
      .then({ deployments: { 'blog/1': 'running', 'wiki/1': 'running' } });
  });

  test('grants all of a deployment’s locks or none', () => {
    const policies = [
      policy('a', { x: 'exclusive' }),
      policy('b', { x: 'exclusive', y: 'exclusive' }),
      policy('c', { y: 'exclusive', x: 'exclusive' }),
    ];
    given(...policies, publish('a/1'), queue('b/1'), queue('c/1'))
      .when(complete('a/1'))
      .then({ tickets: ['b/1 holding', 'c/1 waiting'] })
      .when(complete('b/1'))
      .then({ deployments: { 'c/1': 'running' } });
  });

  test('is joined only by a deployment that nothing else holds back', () => {
    given(database(), publish('migrate/1'), queue('shop/1'), queue('shop/2'))
      .when(queue('blog/1', { debounceSeconds: 30 }))
      .then({
        deployments: { 'shop/1': 'lock', 'shop/2': 'turn', 'blog/1': 'debounce' },
        tickets: ['migrate/1 holding', 'shop/1 waiting'],
      })
      .when(wait(30))
      .then({ tickets: ['migrate/1 holding', 'shop/1 waiting', 'blog/1 waiting'] });
  });

  test('is not joined before approval', () => {
    given(database({ approvals: { count: 1 } }), publish('migrate/1'))
      .when(publish('shop/1'))
      .then({ deployments: { 'migrate/1': 'approval' }, tickets: ['shop/1 holding'] });
  });

  test('is left by a waiter that a freeze holds back, which then goes to the end', () => {
    given(database(), publish('shop/1'), queue('migrate/1'), queue('blog/1'))
      .when(freeze('migrate'))
      .then({ deployments: { 'migrate/1': 'freeze', 'blog/1': 'running' } })
      .when(unfreeze('migrate'))
      .then({ tickets: ['shop/1 holding', 'blog/1 holding', 'migrate/1 waiting'] });
  });

  test('is left by a waiter that is cancelled', () => {
    given(database(), publish('shop/1'), queue('migrate/1'), queue('blog/1'))
      .when(command('cancel', 'migrate/1'))
      .then({ tickets: ['shop/1 holding', 'blog/1 holding'] });
  });

  test('gives a waiter’s place to the one that replaces it', () => {
    const latest = { onConflict: 'latest' };
    given(database(), publish('shop/1'), publish('migrate/1', latest), queue('blog/1'))
      .when(publish('migrate/2', latest), complete('shop/1'))
      .then({ deployments: { 'migrate/1': 'superseded', 'migrate/2': 'running', 'blog/1': 'lock' } });
  });

  test('takes turns between an environment with a long queue and the others', () => {
    given(database(), publish('migrate/1'), queue('migrate/2'), queue('shop/1'))
      .when(complete('migrate/1'))
      .then({ deployments: { 'shop/1': 'running', 'migrate/2': 'lock' } });
  });
});

describe('a hold', () => {
  const failedMigration = [database({ holdOnFailure: true }), publish('migrate/1'), queue('shop/1')];

  test('of a policy keeps the lock until it is released', () => {
    given(...failedMigration)
      .when(complete('migrate/1', 'failed'), publish('blog/1'))
      .then({ answer: BUSY, blockedBy: { status: 'kept' }, deployments: { 'shop/1': 'lock' } })
      .when(command('forceRelease', 'migrate/1'))
      .then({ tickets: ['shop/1 holding'] });
  });

  test('follows a deploy that someone cancels only if it had a lock alone', () => {
    given(...failedMigration, command('cancel', 'migrate/1'))
      .when(complete('migrate/1', 'cancelled'))
      .then({ deployments: { 'shop/1': 'lock' }, tickets: ['migrate/1 kept', 'shop/1 waiting'] });
    given(
      policy('shop', { db: 'shared' }, { holdOnFailure: true }),
      publish('shop/1'),
      command('cancel', 'shop/1'),
    )
      .when(complete('shop/1', 'cancelled'))
      .then({ tickets: [] });
  });

  test('of a policy keeps the lock of a holder that went silent', () => {
    given(database({ holdOnAbandon: true }), publish('migrate/1'))
      .when(wait(300))
      .then({ deployments: { 'migrate/1': 'abandoned' }, tickets: ['migrate/1 kept'] });
  });

  test('that only the request asked for keeps no lock', () => {
    given(database(), publish('migrate/1', { holdOnFailure: true }), queue('shop/1'))
      .when(complete('migrate/1', 'failed'))
      .then({ tickets: ['shop/1 holding'] });
  });

  test('lets an override in its environment use the lock, ahead of those who wait', () => {
    given(...failedMigration, complete('migrate/1', 'failed'))
      .when(publish('migrate/2', { override: 'repair' }))
      .then({ deployments: { 'migrate/2': 'running', 'shop/1': 'lock' } })
      .when(command('forceRelease', 'migrate/1'))
      .then({ tickets: ['shop/1 waiting', 'migrate/2 holding'] })
      .when(complete('migrate/2'))
      .then({ deployments: { 'shop/1': 'running' } });
  });

  test('stops only those who need its lock, and costs no waiter its place', () => {
    const policies = [
      policy('migrate', { db: 'exclusive' }, { holdOnFailure: true }),
      policy('shop', { db: 'shared', cdn: 'exclusive' }),
      policy('blog*', { cdn: 'shared' }),
    ];
    given(...policies, publish('migrate/1'), queue('shop/1'), queue('blog/1'))
      .when(complete('migrate/1', 'failed'))
      .then({ deployments: { 'shop/1': 'lock', 'blog/1': 'running' } })
      .when(command('forceRelease', 'migrate/1'), queue('blog2/1'), complete('blog/1'))
      .then({ deployments: { 'shop/1': 'running', 'blog2/1': 'lock' } });
  });
});

describe('a change of policy', () => {
  test('counts a running deployment as having the lock that it gains', () => {
    given(publish('migrate/1'), database())
      .when(publish('shop/1'))
      .then({ answer: BUSY, blockedBy: { deploymentId: 'migrate/1' } })
      .when(queue('shop/1'), complete('migrate/1'))
      .then({ deployments: { 'shop/1': 'running' } });
  });

  test('counts a hold as keeping the lock that it gains', () => {
    given(
      policy('migrate*', {}, { holdOnFailure: true }),
      publish('migrate/1'),
      complete('migrate/1', 'failed'),
    )
      .when(database({ holdOnFailure: true }), publish('shop/1'))
      .then({ answer: BUSY, blockedBy: { status: 'kept' } });
  });

  test('makes a shared lock exclusive for its holder at once', () => {
    given(database(), publish('shop/1'), policy('shop', { db: 'exclusive' }))
      .when(publish('blog/1'))
      .then({ answer: BUSY });
  });

  test('takes no lock from a running deployment', () => {
    given(database(), publish('migrate/1'), policy('migrate*', {}))
      .when(publish('shop/1'))
      .then({ answer: BUSY });
  });

  test('frees a waiter of a lock, or has it wait for a new one', () => {
    const others = [
      policy('a', { x: 'exclusive' }),
      policy('b', { y: 'exclusive' }),
      publish('a/1'),
      publish('b/1'),
    ];
    given(...others, policy('shop', { x: 'shared' }), queue('shop/1'))
      .when(policy('shop', { y: 'shared' }), complete('a/1'))
      .then({ deployments: { 'shop/1': 'lock' } })
      .when(policy('shop', {}))
      .then({ deployments: { 'shop/1': 'running' }, tickets: ['b/1 holding'] });
  });
});
