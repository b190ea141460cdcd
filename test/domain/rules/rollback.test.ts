import {
  abandoned,
  cancelled,
  complete,
  deployed,
  failed,
  freeze,
  given,
  publish,
  rollback,
  rolledBack,
  running,
  waiting,
} from './specification.js';

const [v1, v2, v3, v4] = ['v1', 'v2', 'v3', 'v4'].map((version) => deployed(version));
const task = running('migration', { kind: 'task' });

describe('the default target', () => {
  test.each([
    ['v1 and v2 succeeded', [v1, v2], 'v1'],
    ['v2 succeeded twice', [v1, v2, v2], 'v1'],
    ['v2 succeeded, and failed when run again', [v1, v2, failed('v2')], 'v1'],
    ['v2 succeeded, and is running again', [v1, v2, running('v2')], 'v1'],
    ['v3 failed', [v1, v2, failed('v3')], 'v2'],
    ['v3 was cancelled', [v1, v2, cancelled('v3')], 'v2'],
    ['v3 was abandoned', [v1, v2, abandoned('v3')], 'v2'],
    ['v2 failed, with only v1 before it', [v1, failed('v2')], 'v1'],
    ['v3 was rolled back to v2', [v1, v2, v3, rolledBack()], 'v1'],
    ['the rollback to v2 failed', [v1, v2, v3, rolledBack({}, 'failed')], 'v2'],
    ['v3 was rolled back, and v4 succeeded', [v1, v2, v3, rolledBack(), v4], 'v2'],
    ['v3 was rolled back, but succeeded again before v4', [v1, v2, v3, rolledBack(), v3, v4], 'v3'],
    ['v4 was rolled back past v3 to v2', [v1, v2, v3, v4, rolledBack({ toVersion: 'v2' })], 'v1'],
    ['a task ran after v2', [v1, v2, failed('migration', { kind: 'task' })], 'v1'],
    ['v2 was destroyed', [v1, v2, deployed('gone', { kind: 'destroy' })], 'v2'],
  ])('after %s', (_, history, version) => {
    given(...history)
      .when()
      .then({ environment: { rollbackTarget: { version } } });
    given(...history)
      .when(rollback())
      .then({ accepted: { version } });
  });

  test.each([
    ['nothing', []],
    ['one success', [v1]],
    ['a rollback to the first version', [v1, v2, rolledBack()]],
  ])('does not exist after %s', (_, history) =>
    given(...history)
      .when(rollback())
      .then({ refused: 'no_rollback_target', events: [], environment: { rollbackTarget: null } }),
  );

  test('treats a deployment with no version as a version of its own', () => {
    const history = ['a', 'b', 'c'].map((as) => deployed(undefined, { as }));
    given(...history)
      .when(rollback())
      .then({ accepted: { rollbackTo: 'b' } });
    given(...history, rolledBack())
      .when(rollback())
      .then({ accepted: { rollbackTo: 'a' } });
  });
});

describe('while v3 is running', () => {
  test('there is no default, since either v2 or v3 may be the bad one', () => {
    const choices = [{ version: 'v2' }, { version: 'v1' }];
    given(v1, v2, running('v3'))
      .when(rollback())
      .then({
        refused: { code: 'publish_in_progress', deployment: { id: 'v3' }, choices },
        environment: { rollbackTarget: null, rollbackChoices: choices },
      });
  });

  test('a rollback that cancels it goes to v2', () =>
    given(v1, v2, running('v3'))
      .when(rollback({ onConflict: 'cancel' }))
      .then({
        accepted: { version: 'v2', status: 'queued' },
        deployments: { v3: { cancelRequested: true } },
      }));

  test('a rollback that names its target waits', () =>
    given(v1, v2, running('v3'))
      .when(rollback({ toVersion: 'v1' }))
      .then({ accepted: { version: 'v1', status: 'queued' } }));
});

describe('a rollback', () => {
  test.each([
    ['runs', [rollback()]],
    ['waits', [task, rollback()]],
  ])('that %s keeps out a second with no target', (_, first) =>
    given(v1, v2, v3, ...first)
      .when(rollback())
      .then({ refused: { code: 'publish_in_progress', deployment: { id: 'rollback' } } }),
  );

  test('can name a version that is no longer among the latest', () =>
    given(...Array.from({ length: 60 }, (_, n) => deployed(`v${n}`)))
      .when(rollback({ toVersion: 'v0' }))
      .then({ accepted: { rollbackTo: 'v0' } }));

  test.each([{ toVersion: 'v2' }, { to: 'v2' }, { to: 'migration' }, { toVersion: 'v9' }])(
    'cannot go to %j, which is no deploy that succeeded',
    (target) =>
      given(v1, failed('v2'), deployed('migration', { kind: 'task' }))
        .when(rollback(target))
        .then({ refused: 'no_rollback_target' }),
  );

  test('supersedes, at its grant, the deploys that were waiting when it was asked for', () =>
    given(v1, v2, task, waiting('v3'), waiting('cleanup', { kind: 'task' }), rollback(), waiting('v4'))
      .when(complete('succeeded'))
      .then({
        deployments: {
          rollback: 'running',
          v3: { status: 'superseded', supersededBy: 'rollback' },
          cleanup: 'queued',
          v4: 'queued',
        },
      }));

  test('does not wait for a deploy that no worker has started', () =>
    given(v1, v2, running('v3', { runBy: 'orchestrator' }))
      .when(rollback())
      .then({ accepted: { version: 'v1', status: 'running' }, deployments: { v3: 'superseded' } }));

  test('that names no success is told what it could name, but not what was left behind', () =>
    given(v1, v2, v3, rolledBack())
      .when(rollback({ toVersion: 'v9' }))
      .then({ refused: { noTarget: 'not_a_success', choices: [{ version: 'v2' }, { version: 'v1' }] } }));

  test('keeps the slug of the live deployment, and records its reason', () =>
    given(v1, deployed('v2', { slug: 'shop' }))
      .when(rollback({ reason: 'checkout is broken' }))
      .then({ accepted: { slug: 'shop', rollbackReason: 'checkout is broken' } }));

  test("has its target's metadata", () =>
    given(deployed('v1', { metadata: { image: 'shop:1' } }), v2)
      .when(rollback())
      .then({ deployments: { rollback: { metadata: { image: 'shop:1' } } } }));
});

describe('a freeze', () => {
  test('refuses a rollback', () =>
    given(v1, v2, freeze()).when(rollback()).then({ refused: 'environment_frozen' }));

  test('with allowRollbacks lets one pass, and nothing else', () => {
    const history = [v1, v2, freeze({ allowRollbacks: true })];
    given(...history)
      .when(rollback())
      .then({ accepted: { status: 'running' } });
    given(...history)
      .when(publish('v3'))
      .then({ refused: 'environment_frozen' });
  });

  test('without it still holds beside one with it', () =>
    given(v1, v2, freeze({ allowRollbacks: true }), freeze({ name: 'strict' }))
      .when(rollback())
      .then({ refused: { freeze: { name: 'strict' } } }));

  test('does not keep a waiter to undo the rollback later', () =>
    given(v1, v2, task, waiting('v3'), freeze({ allowRollbacks: true }), complete('succeeded'))
      .when(rollback())
      .then({ accepted: { status: 'running' }, deployments: { v3: 'superseded' } }));
});
