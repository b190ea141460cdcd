import fc from 'fast-check';
import { type LockSteps, settleLocks } from '../../../src/domain/index.js';
import { complete, database, given, publish, queue, wait } from './specification.js';
import { World } from './world.js';

const production = (project: string) => ({ project, environment: 'production' });

/** Makes the first `writes` of the steps, and says whether those were all. */
function crashAfter(world: World, steps: LockSteps<unknown>, writes: number) {
  const next = world.begin(steps);
  return Array.from({ length: writes }, next).some(({ done }) => done);
}

describe('a crash between any two writes', () => {
  test('of a request leaves no lock behind', () => {
    for (let writes = 1, isWhole = false; !isWhole; writes++) {
      const { world, when } = given(database());
      isWhole = crashAfter(world, world.request('migrate/1'), writes);
      when(wait(5)).then({ tickets: isWhole ? ['migrate/1 holding'] : [] });
    }
  });

  test('of a request that queues loses no waiter', () => {
    for (let writes = 1, isWhole = false; !isWhole; writes++) {
      const { world, when } = given(database(), publish('migrate/1'));
      isWhole = crashAfter(world, world.request('shop/1', { onConflict: 'queue' }), writes);
      when(complete('migrate/1')).then({
        tickets: world.deployments.has('shop/1') ? ['shop/1 holding'] : [],
      });
    }
  });

  test.each([0, 1, 2, 3, 4])('of a hand-over is finished by the sweep: after %i', (writes) => {
    const { world, when } = given(database(), publish('migrate/1'), queue('shop/1'));
    world.about('migrate/1', 'complete', { outcome: 'succeeded' });
    function* handOver() {
      const { state } = yield* settleLocks(production('migrate'), world.locks);
      yield* settleLocks(production('shop'), state);
    }
    crashAfter(world, handOver(), writes);
    when(wait(0)).then({ deployments: { 'shop/1': 'running' }, tickets: ['shop/1 holding'] });
  });
});

test('no one is refused because of a deployment that has ended', () => {
  const { world } = given(database(), publish('migrate/1'));
  world.about('migrate/1', 'complete', { outcome: 'succeeded' });
  expect(world.run(world.request('shop/1')).answer.deployment.status).toBe('running');
});

test('a request that was taken for dead cannot use its grant', () => {
  const { world, when } = given(database());
  const next = world.begin(world.request('shop/1'));
  next();
  next();
  when(wait(5), publish('migrate/1')).then({ tickets: ['migrate/1 holding'] });
  let step = next();
  while (!step.done) step = next();
  expect(step.value.answer).toMatchObject({ code: 'publish_in_progress', lock: 'db' });
});

test('a report that is out of date frees no lock', () => {
  const { world } = given(database());
  const request = world.begin(world.request('migrate/1'));
  const stale = world.begin(settleLocks(production('migrate'), world.locks));
  for (const write of [stale, request, request, request, stale]) write();
  expect(world.locks.tickets).toMatchObject([{ deploymentId: 'migrate/1', status: 'holding' }]);
});

describe('writes in any order, with crashes', () => {
  const PROJECTS = ['a', 'b', 'c', 'd'];
  const project = fc.constantFrom(...PROJECTS);
  const locks = fc.dictionary(fc.constantFrom('x', 'y'), fc.constantFrom('shared', 'exclusive'), {
    minKeys: 1,
  });
  const action = fc.oneof(
    { weight: 12, arbitrary: fc.record({ write: fc.nat() }) },
    {
      weight: 3,
      arbitrary: fc.record({ request: project, onConflict: fc.constantFrom('reject', 'queue', 'latest') }),
    },
    { weight: 3, arbitrary: fc.record({ settle: project }) },
    { weight: 2, arbitrary: fc.record({ end: fc.nat() }) },
    { weight: 1, arbitrary: fc.record({ crash: fc.nat() }) },
    { weight: 1, arbitrary: fc.record({ seconds: fc.constant(5) }) },
  );
  const active = (world: World) => [...world.deployments.values()].filter(({ endedAt }) => !endedAt);
  const running = (world: World) => active(world).filter(({ status }) => status === 'running');

  function expectNoOverlap(world: World) {
    for (const lock of ['x', 'y']) {
      const modes = running(world).flatMap((deployment) => deployment.locks![lock] ?? []);
      if (modes.includes('exclusive')) expect(modes).toEqual(['exclusive']);
    }
  }

  test('never share an exclusive lock, serve every waiter and leave no ticket', () => {
    const property = fc.property(
      fc.array(locks, { minLength: 4, maxLength: 4 }),
      fc.array(action, { minLength: 60, maxLength: 150 }),
      (lockSets, actions: any[]) => {
        const world = new World();
        PROJECTS.forEach((name, index) => world.setPolicy(name, { project: name, locks: lockSets[index] }));
        const underWay: (() => IteratorResult<unknown>)[] = [];
        actions.forEach(({ write, request, onConflict, settle, end, crash, seconds = 0 }, index) => {
          if (request) underWay.push(world.begin(world.request(`${request}/${index}`, { onConflict })));
          if (settle) underWay.push(world.begin(settleLocks(production(settle), world.locks)));
          const chosen = (write ?? crash) % underWay.length;
          if (chosen >= 0 && (crash !== undefined || underWay[chosen]!().done)) underWay.splice(chosen, 1);
          const ending = active(world)[end % active(world).length];
          if (ending) world.about(ending.id, 'complete', { outcome: 'cancelled' });
          world.now += 1000 * seconds;
          expectNoOverlap(world);
        });

        world.now += 5000;
        for (world.sweep(); running(world).length > 0; world.sweep()) {
          expectNoOverlap(world);
          for (const { id } of running(world)) world.about(id, 'complete', { outcome: 'succeeded' });
        }
        expect([active(world), world.locks.tickets]).toEqual([[], []]);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 150 });
  });
});
