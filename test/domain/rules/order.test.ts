import {
  abandoned,
  cancel,
  cancelled,
  complete,
  deployed,
  deployedInFormat1,
  failed,
  given,
  publish,
  rolledBack,
  running,
  waiting,
} from './specification.js';

const run = (sequence: number, options = {}) => publish(`run ${sequence}`, { sequence, ...options });
const passes = { accepted: { status: 'running' } };
const outdated = (facts = {}) => ({ refused: { code: 'outdated', outdated: facts } });

describe('a lower number', () => {
  test.each([
    ['succeeded', deployed],
    ['failed', failed],
    ['was cancelled', cancelled],
    ['was abandoned', abandoned],
    ['is running', running],
  ])('is outdated once a higher one has started, even if that %s', (_, started) =>
    given(started('v12', { sequence: 12 }))
      .when(run(11))
      .then(
        outdated({ cause: 'newer', sequence: 11, newerSequence: 12, counter: null, deploymentId: 'v12' }),
      ),
  );

  test('is outdated by a destroy', () =>
    given(deployed('gone', { sequence: 12, kind: 'destroy' }))
      .when(run(11))
      .then(outdated()));

  test('passes if the higher one never started', () =>
    given(running('v12', { sequence: 12, runBy: 'orchestrator' }), cancel())
      .when(run(11))
      .then(passes));

  test('is told of the deployment that really is newer', () =>
    given(deployed('v24', { sequence: 24 }), deployed('hotfix'))
      .when(run(2))
      .then(outdated({ newerSequence: 24, deploymentId: 'v24' })));

  test('replaces no waiter with a higher one', () =>
    given(running('v1'), waiting('v14', { sequence: 14, onConflict: 'latest' }))
      .when(run(13, { onConflict: 'latest' }))
      .then({ ...outdated({ deploymentId: 'v14' }), deployments: { v14: 'queued' } }));

  test('is checked again when its turn comes', () =>
    given(
      running('v1'),
      waiting('v5', { sequence: 5 }),
      waiting('v4', { sequence: 4 }),
      complete('succeeded'),
    )
      .when(complete('failed'))
      .then({ deployments: { v4: { status: 'superseded', reason: 'outdated', supersededBy: 'v5' } } }));
});

describe('counters', () => {
  test('are not compared with each other', () => {
    const before = deployed('v1195', { sequence: 1195, counter: 'deploy.yml' });
    given(before)
      .when(run(1, { counter: 'release.yml' }))
      .then(passes);
    given(before).when(run(1)).then(passes);
    given(before, deployed('v1', { sequence: 1, counter: 'release.yml' }))
      .when(run(1194, { counter: 'deploy.yml' }))
      .then(outdated({ counter: 'deploy.yml' }));
  });

  test('of refused requests do not push out one that has deployed', () =>
    given(
      running('v12', { sequence: 12 }),
      ...Array.from({ length: 150 }, (_, n) => run(1, { counter: `counter ${n}` })),
      complete('succeeded'),
    )
      .when(run(11))
      .then(outdated()));
});

describe('a re-run', () => {
  test('passes if nothing else has started since', () =>
    given(
      failed('v12', { sequence: 12 }),
      deployed('v12', { sequence: 12 }),
      deployed('migration', { kind: 'task' }),
    )
      .when(run(12))
      .then(passes));

  test.each([
    ['a hotfix', deployed('other')],
    ['a hotfix that failed', failed('other')],
    ['another pipeline', deployed('other', { sequence: 12, counter: 'nightly' })],
    ['a destroy', deployed('other', { kind: 'destroy' })],
  ])('never goes over %s', (_, since) =>
    given(deployed('v12', { sequence: 12 }), since)
      .when(run(12))
      .then(outdated({ cause: 'rerun', deploymentId: 'other' })),
  );

  test('never replaces a hotfix that waits', () =>
    given(
      deployed('v12', { sequence: 12 }),
      running('migration', { kind: 'task' }),
      waiting('hotfix', { onConflict: 'latest' }),
    )
      .when(run(12, { onConflict: 'latest' }))
      .then({ ...outdated({ cause: 'rerun' }), deployments: { hotfix: 'queued' } }));

  test('is not needed for the next pipeline, which passes a hotfix', () =>
    given(deployed('v12', { sequence: 12 }), deployed('hotfix'))
      .when(run(13))
      .then(passes));
});

describe('a task', () => {
  test('is checked like a deploy', () =>
    given(deployed('v12', { sequence: 12 }))
      .when(run(11, { kind: 'task' }))
      .then(outdated()));

  test('makes nothing outdated', () =>
    given(deployed('migration', { sequence: 12, kind: 'task' }))
      .when(run(11))
      .then(passes));
});

describe('after a rollback', () => {
  const history = [deployed('v1', { sequence: 1 }), deployed('v2', { sequence: 2 })];

  test('the number that was rolled back is outdated, and the next passes', () => {
    given(...history, rolledBack())
      .when(run(2))
      .then(outdated({ cause: 'rollback', deploymentId: 'rollback' }));
    given(...history, rolledBack())
      .when(run(3))
      .then(passes);
  });

  test('so is a number of any counter that was only refused', () =>
    given(
      ...history,
      running('migration', { kind: 'task' }),
      run(7, { counter: 'nightly' }),
      complete('succeeded'),
      rolledBack(),
    )
      .when(run(7, { counter: 'nightly' }))
      .then(outdated({ cause: 'rollback' })));
});

describe('an override', () => {
  const history = [deployed('v30', { sequence: 30 }), deployed('v1', { sequence: 1, override: 'urgent' })];

  test.each([1, 2, 30])('lets no other request pass, such as %d', (sequence) =>
    given(...history)
      .when(run(sequence))
      .then(outdated()),
  );

  test('does not pass the holder', () =>
    given(running('v1'))
      .when(run(1, { override: 'urgent' }))
      .then({ refused: 'publish_in_progress' }));
});

describe('the lowest number that 0.1.0 allowed', () => {
  const released = deployedInFormat1('v24', { sequence: 24 });
  const [ours, other] = [{ counter: 'deploy.yml' }, { counter: 'nightly.yml' }];

  test.each([{}, ours])('binds every counter, such as %j', (counter) => {
    given(released)
      .when(run(23, counter))
      .then(outdated({ cause: 'inherited', newerSequence: 24 }));
    given(released).when(run(24, counter)).then(passes);
  });

  test.each([
    ['passes it', { sequence: 25 }],
    ['is overridden past it', { sequence: 1, override: 'restart' }],
  ])('binds only the counter that %s, and the unnamed one', (_, choices) => {
    const history = [released, deployed('next', { ...ours, ...choices })];
    given(...history)
      .when(run(23, ours))
      .then(outdated());
    given(...history)
      .when(run(23))
      .then(outdated());
    given(...history)
      .when(run(2, other))
      .then(passes);
  });

  test('did not rise with a failure', () =>
    given(released, deployedInFormat1('typo', { sequence: 2500 }, 'DeploymentFailed'))
      .when(run(25, ours))
      .then(passes));

  test('was reset by an override', () =>
    given(released, deployedInFormat1('v1', { sequence: 1, override: 'new CI' }))
      .when(run(2))
      .then(passes));

  test('lets no re-run go over a hotfix', () =>
    given(released, deployedInFormat1('hotfix'))
      .when(run(24, ours))
      .then(outdated({ cause: 'rerun', deploymentId: 'hotfix' })));
});
