import { approve, cancelledBy, deniedBy, policy, rolledBackInStaging, staged } from './policy-steps.js';
import {
  complete,
  deployed,
  endPause,
  given,
  publish,
  recovery,
  rollback,
  running,
  stepClock,
  wait,
  waiting,
} from './specification.js';

const after = { environment: 'staging' };
const guard = policy({ after });
const metadata = { image: 'sha256:a' };
const isLetIn = { accepted: { status: 'running' } };

describe('after', () => {
  test('lets in a version that succeeded there, and copies its metadata', () => {
    given(guard, staged('v1', { metadata }), staged('v2'))
      .when(publish('v1'))
      .then({ deployments: { v1: { status: 'running', metadata } } });
  });

  test.each([
    ['that never went there', [], /has not succeeded in staging/],
    ['that failed there', [staged('v2', { outcome: 'failed' })], /has not succeeded/],
    ['that only a task named there', [staged('v2', { kind: 'task' })], /has not succeeded/],
    ['that was rolled back there', [staged('v2'), rolledBackInStaging()], /rolled back in staging/],
  ])('refuses a version %s', (_, history, detail) => {
    given(guard, staged('v1'), ...history)
      .when(publish('v2'))
      .then({ refused: deniedBy('after', detail) });
  });

  test('refuses a deploy with no version, and one with other metadata', () => {
    given(guard, staged(undefined))
      .when(publish(undefined))
      .then({ refused: deniedBy('after', /Name a version/) });
    for (const there of [{ metadata }, {}])
      given(guard, staged('v1', there))
        .when(publish('v1', { metadata: { image: 'evil' } }))
        .then({ refused: deniedBy('after', /other metadata/) });
  });

  test('wants the same metadata from each of several environments', () => {
    const history = [guard, policy({ name: 'qa', after: { environment: 'qa' } }), staged('v1', { metadata })];
    given(...history, staged('v1', { environment: 'qa', as: 'qa', metadata }))
      .when(publish('v1'))
      .then(isLetIn);
    given(...history, staged('v1', { environment: 'qa', as: 'qa' }))
      .when(publish('v1'))
      .then({ refused: deniedBy('after', /other metadata/, 'qa') });
  });

  test('counts the soak from the newest success, and says when it ends', () => {
    const history = [policy({ after: { ...after, soakSeconds: 600 } }), staged('v1')];
    given(...history, wait(599))
      .when(publish('v1'))
      .then({ refused: deniedBy('after', /Ask again at 2027-03-01T12:10:00/) });
    given(...history, wait(600))
      .when(publish('v1'))
      .then(isLetIn);
    given(...history, wait(600), staged('v1', { as: 'swapped', metadata }))
      .when(publish('v1'))
      .then({ refused: deniedBy('after', /less than 600 s/) });
  });

  test('a step of the clock neither shortens nor stretches the soak', () => {
    const history = [policy({ after: { ...after, soakSeconds: 600 } }), stepClock(50), staged('v1')];
    given(...history, stepClock(86_400), wait(599))
      .when(publish('v1'))
      .then({ refused: deniedBy('after') });
    given(...history, stepClock(-86_400), wait(600))
      .when(publish('v1'))
      .then(isLetIn);
  });

  test('still knows a version after 50 more, and whether it was rolled back', () => {
    const more = Array.from({ length: 50 }, (_, index) => staged(`w${index}`));
    given(guard, staged('v1'), ...more)
      .when(publish('v1'))
      .then(isLetIn);
    given(guard, staged('v1'), staged('v2'), rolledBackInStaging(), ...more)
      .when(publish('v2'))
      .then({ refused: deniedBy('after', /rolled back/) });
  });

  test('does not bind the environment that it names, nor a task, nor a plain rollback', () => {
    const history = [deployed('v1'), deployed('v2'), policy({ environment: '*', after })];
    for (const step of [publish('v3', after), publish('migrate', { kind: 'task' }), rollback()])
      given(...history)
        .when(step)
        .then(isLetIn);
  });

  test('binds a rollback with other metadata', () => {
    given(deployed('v1'), deployed('v2'), guard)
      .when(rollback({ metadata }))
      .then({ refused: deniedBy('after', /counts as a deploy, since its metadata/) });
  });

  test('cancels a version that is rolled back there while it waits', () => {
    given(policy({ after, approvals: {} }), staged('v1'), staged('v2'), running('v2'), rolledBackInStaging())
      .when(approve('v2'))
      .then({ deployments: { v2: cancelledBy('after') } });
  });
});

describe('a waiter from before an after rule', () => {
  const soaking = policy({ after: { ...after, soakSeconds: 60 } });
  const promoted = (version?: string) => waiting(version, { as: 'v2', from: 'staging' });

  test.each([
    ['was staged', [staged('v2'), staged('v3'), waiting('v2'), guard]],
    ['was staged while it waited', [waiting('v2'), guard, staged('v2')]],
    ['has the metadata', [staged('v2', { metadata }), waiting('v2', { metadata }), guard]],
    ['was promoted with no version', [staged(undefined, { metadata }), promoted(), guard]],
    ['has soaked', [staged('v2'), wait(60), waiting('v2'), soaking]],
  ])('runs if it %s', (_, history) => {
    given(running('v1'), ...history)
      .when(complete('succeeded', 'v1'))
      .then({ deployments: { v2: { status: 'running' } } });
  });

  test.each([
    ['has not succeeded', [staged('v2', { outcome: 'failed' }), waiting('v2'), guard]],
    ['was rolled back', [staged('v0'), staged('v2'), waiting('v2'), guard, rolledBackInStaging()]],
    ['does not have the metadata', [staged('v2', { metadata }), waiting('v2'), guard]],
    [
      'does not have the metadata',
      [staged('v2', { metadata }), waiting('v2', { metadata: { image: 'sha256:b' } }), guard],
    ],
    ['less than 60 s ago', [staged('v2'), stepClock(50), wait(59), waiting('v2'), soaking]],
  ])('is cancelled with "%s"', (reason, history) => {
    given(running('v1'), ...history)
      .when(complete('succeeded', 'v1'))
      .then({ deployments: { v2: { ...cancelledBy('after'), reason: expect.stringContaining(reason) } } });
  });
});

describe('from', () => {
  const promote = (version?: string) => publish(version, { as: 'promoted', from: 'staging' });

  test.each(['v2', undefined])('deploys what is live there, and links the two: %s', (version) => {
    const promotedFrom = { environment: 'staging', deploymentId: `staged ${version}` };
    given(guard, staged('v1'), staged(version, { metadata }))
      .when(promote())
      .then({
        deployments: { promoted: { status: 'running', version: version ?? null, metadata, promotedFrom } },
      });
  });

  test.each([
    ['nothing_live', []],
    ['nothing_live', [staged('v1'), staged('gone', { kind: 'destroy' })]],
    ['uncertain', [staged('v1'), staged('v2', { outcome: 'failed' })]],
    ['uncertain', [staged('v1'), recovery(), endPause()]],
    ['changing', [staged('v1'), running('v2', after)]],
  ])('is refused: %s', (noSource, history) => {
    given(...history)
      .when(promote())
      .then({ refused: { code: 'nothing_to_promote', noSource }, events: [] });
  });

  test('with a version, takes only that one, even while a deploy runs there but not a rollback', () => {
    const history = [staged('v1'), staged('v2')];
    given(...history)
      .when(promote('v1'))
      .then({ refused: { noSource: 'other_version' } });
    given(...history, running('v3', after))
      .when(promote('v2'))
      .then(isLetIn);
    given(...history, rollback(after))
      .when(promote('v2'))
      .then({ refused: { noSource: 'changing' } });
  });

  test('from another environment does not satisfy after', () => {
    given(guard, staged('v1', { environment: 'preview' }))
      .when(publish(undefined, { from: 'preview' }))
      .then({ refused: deniedBy('after', /v1 has not succeeded in staging/) });
  });
});
