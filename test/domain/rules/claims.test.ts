import {
  abandoned,
  cancel,
  cancelled,
  complete,
  deployed,
  failed,
  forceRelease,
  freeze,
  given,
  heartbeat,
  publish,
  running,
  start,
  wait,
  waiting,
  workersAre,
} from './specification.js';

describe('the claim', () => {
  test('goes to the first request', () =>
    given()
      .when(publish('v1'))
      .then({
        accepted: { status: 'running', fence: 1 },
        events: ['PublishRequested', 'DeploymentClaimed'],
      }));

  test('is refused to the second, which is told who has it', () =>
    given(running('v1'))
      .when(publish('v2'))
      .then({
        refused: { code: 'publish_in_progress', deployment: { id: 'v1' }, sameVersion: false },
        events: ['PublishRequested', 'PublishRejected'],
      }));

  test('lasts for as long as its holder heartbeats', () =>
    given(running('v1'), wait(299), heartbeat())
      .when(wait(299))
      .then({ deployments: { v1: 'running' } }));

  test('ends after a lease of silence, and passes to the next waiter', () =>
    given(running('v1'), waiting('v2', { leaseSeconds: 3600 }))
      .when(wait(300))
      .then({
        deployments: { v1: { status: 'abandoned', reason: 'silent' }, v2: { status: 'running', fence: 2 } },
      }));
});

describe('sameVersion', () => {
  test('is true for a deploy of that version', () =>
    given(running('v9'))
      .when(publish('v9'))
      .then({ refused: { sameVersion: true } }));

  test.each(['task', 'destroy'])('is false for a %s, which does not put the version live', (kind) =>
    given(running('v9', { kind }))
      .when(publish('v9'))
      .then({ refused: { sameVersion: false } }),
  );

  test('is false for a task that meets a deploy, which does not do its work', () =>
    given(running('v9'))
      .when(publish('v9', { kind: 'task' }))
      .then({ refused: { sameVersion: false } }));

  test('is false for a deploy that has been asked to stop', () =>
    given(running('v9'), cancel())
      .when(publish('v9'))
      .then({ refused: { sameVersion: false } }));

  test('is false when neither has a version', () =>
    given(running(undefined))
      .when(publish(undefined))
      .then({ refused: { sameVersion: false } }));
});

describe('what is live', () => {
  test.each([
    ['failed', failed],
    ['cancelled', cancelled],
    ['abandoned', abandoned],
  ])('is uncertain after a deploy that started and was %s', (because, ended) =>
    given(deployed('v1'))
      .when(ended('v2'))
      .then({ environment: { live: { version: 'v1' }, liveUncertain: 'v2', liveUncertainBecause: because } }),
  );

  test('is uncertain after a destroy that was cancelled', () =>
    given(deployed('v1'))
      .when(cancelled('gone', { kind: 'destroy' }))
      .then({ environment: { liveUncertain: 'gone' } }));

  test('stays certain after a task that failed', () =>
    given(deployed('v1'))
      .when(failed('migration', { kind: 'task' }))
      .then({ environment: { liveUncertain: null } }));

  test('stays certain when a deploy is cancelled before it starts', () =>
    given(deployed('v1'), running('v2', { runBy: 'orchestrator' }))
      .when(cancel())
      .then({ deployments: { v2: 'cancelled' }, environment: { liveUncertain: null } }));

  test('is certain again after a success', () =>
    given(failed('v1'))
      .when(deployed('v2'))
      .then({ environment: { live: { version: 'v2' }, liveUncertain: null } }));

  test('is uncertain when an abandoned holder reports after its successor', () =>
    given(abandoned('v1'), deployed('v2'))
      .when(complete('succeeded', 'v1'))
      .then({
        refused: 'claim_lost',
        environment: { liveUncertain: 'v1', liveUncertainBecause: 'late_result' },
      }));
});

describe('a deployment waits for', () => {
  test('its turn', () =>
    given(running('v1'))
      .when(waiting('v2'))
      .then({ deployments: { v2: { waitingFor: 'turn' } } }));

  test('its debounce', () =>
    given()
      .when(publish('v1', { onConflict: 'latest', debounceSeconds: 5 }))
      .then({ accepted: { waitingFor: 'debounce' } }));

  test('a freeze', () =>
    given(running('v1'), waiting('v2'))
      .when(freeze())
      .then({ deployments: { v2: { waitingFor: 'freeze' } } }));

  test('a worker', () =>
    given()
      .when(publish('v1', { runBy: 'orchestrator' }))
      .then({ accepted: { status: 'claimed', waitingFor: 'worker', workers: 'none' } }));

  test('nothing once it runs', () =>
    given(running('v1', { runBy: 'orchestrator' }))
      .when(start())
      .then({ accepted: { waitingFor: null, workers: null } }));
});

describe('a claim that no worker has started', () => {
  const claimed = (options = {}) => running('v1', { runBy: 'orchestrator', ...options });
  const neverStarted = { deployments: { v1: { status: 'abandoned', reason: 'never_started' } } };

  test('is abandoned after a lease', () => given(claimed()).when(wait(300)).then(neverStarted));

  test('waits for as long as a worker is only busy', () =>
    given(workersAre('busy'), claimed(), wait(300), wait(300))
      .when(wait(300))
      .then({ events: ['StartPostponed'], deployments: { v1: { status: 'claimed', workers: 'busy' } } }));

  test('is abandoned once that worker is gone', () =>
    given(workersAre('busy'), claimed(), wait(300), workersAre('none')).when(wait(300)).then(neverStarted));

  test('is abandoned if the worker has room and still does not take it', () =>
    given(workersAre('ready'), claimed()).when(wait(300)).then(neverStarted));

  test('keeps to a start timeout of its own', () =>
    given(workersAre('busy'), claimed({ startTimeoutSeconds: 10 }))
      .when(wait(10))
      .then(neverStarted));
});

describe('stopping', () => {
  test('a cancel asks a running holder, which keeps the claim, and records who asked', () =>
    given(running('v1'))
      .when(cancel())
      .then({
        answer: { tooLate: false },
        accepted: {
          status: 'running',
          cancelRequested: true,
          stoppedBy: { principal: 'ci', reason: 'not wanted' },
        },
      }));

  test('a cancel after the end is too late', () =>
    given(deployed('v1'))
      .when(cancel('v1'))
      .then({ answer: { tooLate: true }, accepted: { status: 'succeeded' }, events: [] }));

  test('a cancel that is sent again is not too late', () =>
    given(running('v1'), waiting('v2'), cancel('v2'))
      .when(cancel('v2'))
      .then({ answer: { tooLate: false } }));

  test('a force-release after an abandonment is too late, unless it releases a hold', () => {
    given(abandoned('v1'))
      .when(forceRelease('v1'))
      .then({ answer: { tooLate: true } });
    given(abandoned('v1', { holdOnAbandon: true }))
      .when(forceRelease('v1'))
      .then({
        answer: { tooLate: false },
        accepted: { stoppedBy: { reason: 'stuck' } },
        environment: { freezes: [] },
      });
  });
});

describe('an idempotency key', () => {
  test('makes a second request a repeat', () =>
    given(running('v1', { key: 'k' }))
      .when(publish('v1', { key: 'k' }))
      .then({ accepted: { id: 'v1' } }));

  test('belongs to its principal', () =>
    given(running('v1', { key: 'k' }))
      .when(publish('v1', { key: 'k', principal: 'other' }))
      .then({ refused: 'publish_in_progress' }));
});
