import {
  complete,
  deployed,
  deployedInFormat1,
  failed,
  given,
  publish,
  rollback,
  running,
  waiting,
} from './specification.js';

test.each([
  ['nothing was deployed', [], null],
  ['v1 succeeded', [deployed('v1')], 'v1'],
  ['release 0.1 deployed v1', [deployedInFormat1('v1')], 'v1'],
  ['v2 failed', [deployed('v1'), failed('v2')], 'v1'],
  ['a task ran', [deployed('v1'), deployed('migration', { kind: 'task' })], 'v1'],
  ['a destroy', [deployed('v1'), deployed('gone', { kind: 'destroy' })], null],
  ['a deploy with no version', [deployed('v1'), deployed(undefined)], null],
])('the previous version after %s', (_, history, previousVersion) => {
  given(...history)
    .when(publish('next'))
    .then({ accepted: { previousVersion }, deployments: { next: { previousVersion } } });
});

test('a waiter learns it with the claim, so it is what the holder before it deployed', () => {
  const history = [deployed('v1'), running('v2'), waiting('v3')];
  given(...history)
    .when()
    .then({ deployments: { v3: { previousVersion: null } } });
  given(...history)
    .when(complete('succeeded'))
    .then({ deployments: { v2: { previousVersion: 'v1' }, v3: { previousVersion: 'v2' } } });
});

test('for a rollback it is the version that is undone', () => {
  given(deployed('v1'), deployed('v2'))
    .when(rollback())
    .then({ accepted: { version: 'v1', previousVersion: 'v2' } });
});
