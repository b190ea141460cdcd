import { deployed, given, publish, rollback, running, waiting } from './specification.js';

const latest = { onConflict: 'latest' };
const cancel = { onConflict: 'cancel' };

describe('latest', () => {
  test.each(['deploy', 'destroy'])('lets a %s replace a waiting latest deploy', (kind) =>
    given(running('v1'), waiting('v2', latest))
      .when(publish('v3', { ...latest, kind }))
      .then({ deployments: { v2: { status: 'superseded', reason: 'replaced', supersededBy: 'v3' } } }),
  );

  test('never replaces a waiter that asked to queue', () =>
    given(running('v1'), waiting('v2'))
      .when(publish('v3', latest))
      .then({ deployments: { v2: 'queued', v3: 'queued' } }));

  test.each(['task', 'destroy'])('never replaces a %s', (kind) =>
    given(running('v1'), waiting('first', { ...latest, kind }))
      .when(publish('v2', latest))
      .then({ deployments: { first: 'queued', v2: 'queued' } }),
  );

  test('never replaces a rollback', () =>
    given(deployed('v1'), deployed('v2'), running('migration', { kind: 'task' }), rollback(latest))
      .when(publish('v3', latest))
      .then({ deployments: { rollback: 'queued', v3: 'queued' } }));

  test('does not let a task replace a deploy', () =>
    given(running('v1'), waiting('v2', latest))
      .when(publish('migration', { ...latest, kind: 'task' }))
      .then({ deployments: { v2: 'queued', migration: 'queued' } }));
});

describe('cancel', () => {
  test('asks a running deploy to stop, and waits until it has', () =>
    given(running('v1'))
      .when(publish('v2', cancel))
      .then({ deployments: { v1: { status: 'running', cancelRequested: true }, v2: 'queued' } }));

  test('ends a deploy that no worker has started', () =>
    given(running('v1', { runBy: 'orchestrator' }))
      .when(publish('v2', cancel))
      .then({ deployments: { v1: 'cancelled', v2: 'running' } }));

  test.each(['task', 'destroy'])('waits for a %s', (kind) =>
    given(running('first', { kind }))
      .when(publish('v2', cancel))
      .then({ deployments: { first: { cancelRequested: false }, v2: 'queued' } }),
  );

  test('waits for a rollback', () =>
    given(deployed('v1'), deployed('v2'), rollback())
      .when(publish('v3', cancel))
      .then({ deployments: { rollback: { cancelRequested: false }, v3: 'queued' } }));
});
