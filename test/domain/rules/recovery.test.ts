import {
  complete,
  deployed,
  endPause,
  given,
  heartbeat,
  publish,
  recovery,
  rollback,
  running,
  start,
  wait,
  waiting,
} from './specification.js';

const RECOVERED_AT = Date.parse('2027-03-01T12:00:00Z');
const paused = { refused: { code: 'environment_frozen', freeze: { recovery: 'restored' } } };
const granted = { accepted: { status: 'running' } };

describe('the pause after a recovery', () => {
  test('refuses requests, with the cause and the end', () =>
    given(recovery())
      .when(publish('v1'))
      .then({
        refused: {
          code: 'environment_frozen',
          freeze: { recovery: 'restored', until: '2027-03-01T12:05:00.000Z' },
        },
      }));

  test('lasts for the default lease', () => {
    given(recovery(), wait(299)).when(publish('v1')).then(paused);
    given(recovery(), wait(300)).when(publish('v1')).then(granted);
  });

  test('lasts for the longest lease that the environment has used', () =>
    given(deployed('v1', { leaseSeconds: 900 }), recovery(), wait(899))
      .when(publish('v2'))
      .then(paused));

  test('does not come back with a longer lease', () =>
    given(recovery(), wait(300), deployed('v1', { leaseSeconds: 900 }))
      .when(publish('v2'))
      .then(granted));

  test('is not passed by an override', () =>
    given(recovery())
      .when(publish('v1', { override: 'urgent' }))
      .then(paused));

  test('can be ended by an admin, where the admin says', () => {
    given(recovery(), endPause('shop')).when(publish('v1')).then(granted);
    given(recovery(), endPause('blog')).when(publish('v1')).then(paused);
  });

  test('keeps a waiter back', () =>
    given(running('v1'), waiting('v2'), recovery())
      .when(complete('succeeded'))
      .then({ deployments: { v2: { status: 'queued', waitingFor: 'freeze' } } }));
});

describe('after a recovery', () => {
  test('a holder that the log knows keeps its claim', () =>
    given(running('v1'), recovery()).when(heartbeat()).then(granted));

  test('orchestrator work that had not started is cancelled, since it may have run', () =>
    given(running('v1', { runBy: 'orchestrator' }), waiting('v2', { runBy: 'orchestrator' }), recovery())
      .when(start('v1'))
      .then({ refused: 'claim_lost', deployments: { v1: 'cancelled', v2: 'cancelled' } }));

  test('later orchestrator work runs', () =>
    given(recovery(), endPause(), running('v1', { runBy: 'orchestrator' }))
      .when(start())
      .then(granted));

  test('fences go on from the time', () =>
    given(deployed('v1'), recovery(), endPause(), deployed('v2'))
      .when(publish('v3'))
      .then({ accepted: { fence: RECOVERED_AT + 1 } }));

  test('fences rise again with a second recovery, even if the clock has not moved', () =>
    given(recovery(), endPause(), deployed('v1'), recovery(), endPause())
      .when(publish('v2'))
      .then({ accepted: { fence: RECOVERED_AT + 1000 } }));

  test('live is uncertain until a later claim succeeds', () => {
    given(deployed('v1'))
      .when(recovery())
      .then({ environment: { liveUncertain: 'v1', liveUncertainBecause: 'recovery' } });
    given(deployed('v1'), recovery(), endPause())
      .when(deployed('v2'))
      .then({ environment: { liveUncertain: null } });
  });

  test('a rollback must name its target, since later versions may be forgotten', () =>
    given(deployed('v1'), deployed('v2'), recovery(), endPause())
      .when(rollback())
      .then({ refused: { code: 'no_rollback_target', choices: [{ version: 'v2' }, { version: 'v1' }] } }));

  test('so must the rollback of the first deploy since, which may have replaced a forgotten version', () =>
    given(deployed('v1'), recovery(), endPause(), deployed('v13'))
      .when(rollback())
      .then({ refused: { noTarget: 'after_recovery', choices: [{ version: 'v1' }] } }));

  test('a version that has succeeded since is the default target again', () =>
    given(deployed('v1'), recovery(), endPause(), deployed('v1'), deployed('v13'))
      .when(rollback())
      .then({ accepted: { version: 'v1' } }));
});

test('that nothing is live is uncertain too, until a later destroy succeeds', () => {
  const destroyed = deployed('gone', { kind: 'destroy' });
  for (const history of [[], [deployed('v1'), destroyed]])
    given(...history)
      .when(recovery())
      .then({ environment: { live: null, liveUncertain: 'unknown', liveUncertainBecause: 'recovery' } });
  given(recovery(), endPause())
    .when(destroyed)
    .then({ environment: { live: null, liveUncertain: null } });
});
