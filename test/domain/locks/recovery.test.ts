import { complete, database, endPause, given, publish, queue, recovery, wait } from './specification.js';

const BUSY = { kind: 'refused', code: 'publish_in_progress', lock: 'db' };

describe('after a recovery', () => {
  const longMigration = [database(), publish('migrate/1', { leaseSeconds: 900 }), complete('migrate/1')];

  test('a lock stays busy while an environment that uses it is paused', () => {
    given(...longMigration, recovery(), wait(300))
      .when(publish('shop/1'))
      .then({ answer: BUSY, blockedBy: { project: 'migrate', status: 'recovery' } })
      .when(queue('shop/1', { leaseSeconds: 900 }), wait(599))
      .then({ deployments: { 'shop/1': 'lock' } })
      .when(wait(1))
      .then({ deployments: { 'shop/1': 'running' } });
  });

  test('ending one pause does not pass the lock of another', () => {
    given(...longMigration, recovery(), endPause('shop'))
      .when(queue('shop/1'))
      .then({ deployments: { 'shop/1': 'lock' } })
      .when(endPause('migrate'))
      .then({ deployments: { 'shop/1': 'running' } });
  });

  test('a paused sharer stops no other sharer', () => {
    given(database(), publish('blog/1'), complete('blog/1'), recovery(), endPause('shop'))
      .when(publish('shop/1'))
      .then({ deployments: { 'shop/1': 'running' } });
  });

  test('a holder that the log knows keeps its lock', () => {
    given(database(), publish('migrate/1'), recovery(), endPause('*'))
      .when(publish('shop/1'))
      .then({ answer: BUSY, blockedBy: { deploymentId: 'migrate/1' } });
  });

  test('a grant that the log has lost gives no claim', () => {
    const { world, when } = given(database());
    const next = world.begin(world.request('shop/1'));
    next();
    const { locks } = world;
    next();
    world.locks = locks;
    when(recovery(), endPause('*'), publish('migrate/1')).then({ deployments: { 'migrate/1': 'running' } });
    let step = next();
    while (!step.done) step = next();
    expect(step.value.answer).toMatchObject(BUSY);
  });
});
