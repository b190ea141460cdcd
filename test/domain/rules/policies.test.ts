import { cancelledBy, deniedBy, policy, removePolicy, startAs } from './policy-steps.js';
import {
  abandoned,
  cancelled,
  complete,
  deployed,
  failed,
  forceRelease,
  given,
  publish,
  rollback,
  running,
  wait,
  waiting,
} from './specification.js';

const byWorker = { runBy: 'orchestrator' };

describe('who may ask', () => {
  const guard = policy({ deployers: ['github:acme/*', 'team:release'], description: 'Ask in #release.' });

  test.each([
    ['a principal that a pattern covers', { principal: 'github:acme/shop' }],
    ['a member of a team', { teams: ['web', 'release'] }],
    ['anyone, in an environment that the policy does not cover', { environment: 'staging' }],
  ])('%s is let in', (_, caller) => {
    given(guard)
      .when(publish('v1', caller))
      .then({ accepted: { status: 'running' } });
  });

  test.each([{}, { principal: 'team:release' }, { kind: 'task' }, { kind: 'destroy' }])(
    'another is refused, on the record: %j',
    (request) => {
      given(guard)
        .when(publish('v1', request))
        .then({
          refused: deniedBy('deployers', /github:acme\/\*, team:release\. .*Ask in #release/),
          events: ['PublishRequested', 'PublishRejected'],
        });
    },
  );

  test('a rollback is no way round it', () => {
    given(deployed('v1'), deployed('v2'), guard)
      .when(rollback())
      .then({ refused: deniedBy('deployers') });
  });

  test('a refused request stops and replaces nothing', () => {
    given(running('v1'), waiting('v2', { onConflict: 'latest' }), guard)
      .when(publish('v3', { onConflict: 'cancel' }))
      .then({
        refused: deniedBy('deployers'),
        deployments: { v1: { cancelRequested: false }, v2: 'queued' },
      });
  });
});

test('every matching policy applies, and a decision records them all', () => {
  const policies = [
    policy({ deployers: ['ci'] }),
    policy({ name: 'all', project: 'sh*', requireSequence: true }),
  ];
  given(...policies)
    .when(publish('v1'))
    .then({ refused: deniedBy('requireSequence', /sequence/, 'all') });
  given(...policies)
    .when(publish('v1', { sequence: 1 }))
    .then({
      accepted: {
        policies: [
          { name: 'all', revision: 2 },
          { name: 'guard', revision: 1 },
        ],
      },
    });
});

test('a policy with kinds leaves the others alone, and one that is removed leaves all alone', () => {
  const guard = policy({ kinds: ['destroy'], deployers: ['ops'] });
  const isLetIn = { accepted: { status: 'running' } };
  given(guard).when(publish('v1')).then(isLetIn);
  given(guard)
    .when(publish('v1', { kind: 'destroy' }))
    .then({ refused: deniedBy('deployers') });
  given(guard, removePolicy())
    .when(publish('v1', { kind: 'destroy' }))
    .then(isLetIn);
});

test('only a deploy needs a sequence', () => {
  const history = [deployed('v1'), deployed('v2'), policy({ requireSequence: true })];
  for (const step of [rollback(), publish('t', { kind: 'task' }), publish('d', { kind: 'destroy' })])
    given(...history)
      .when(step)
      .then({ accepted: { status: 'running' } });
});

test('an environment that does not exist is refused, and the real names are given', () => {
  const guard = policy({ environment: '*', onlyEnvironments: ['production', 'pr-*'] });
  given(guard)
    .when(publish('v1', { environment: 'prod' }))
    .then({ refused: deniedBy('onlyEnvironments', /"prod".*production, pr-\*/) });
  given(guard)
    .when(publish('v1', { environment: 'pr-7' }))
    .then({ accepted: { status: 'running' } });
});

describe('who may hold the claim', () => {
  const guard = policy({ workers: ['team:runners'] });

  test('a caller that is no worker is told to leave it to one', () => {
    given(guard)
      .when(publish('v1'))
      .then({ refused: deniedBy('workers', /orchestrator/) });
  });

  test('another principal cannot start it, and its tries are recorded once', () => {
    given(guard, running('v1', byWorker))
      .when(startAs('ci'), startAs('ci'))
      .then({ refused: deniedBy('workers'), events: ['ActionDenied'], deployments: { v1: 'claimed' } });
  });

  test('a worker can', () => {
    given(guard, running('v1', byWorker), startAs('ci'))
      .when(startAs('runner', ['runners']))
      .then({ accepted: { status: 'running' } });
  });

  test("the requester's override admits no other worker", () => {
    given(guard, running('v1', { ...byWorker, override: 'incident' }))
      .when(startAs('ci'))
      .then({ refused: deniedBy('workers') });
  });
});

describe('a policy that is set while a request waits', () => {
  test('cancels it at its grant, and the next waiter gets the claim', () => {
    given(running('v1'), waiting('v2'), waiting('v3', { principal: 'ops' }), policy({ deployers: ['ops'] }))
      .when(complete('succeeded'))
      .then({ deployments: { v1: 'succeeded', v2: cancelledBy('deployers'), v3: 'running' } });
  });

  test('cancels it at its start', () => {
    given(running('v1', byWorker), policy({ approvals: {} }))
      .when(startAs('worker'))
      .then({ refused: 'claim_lost', deployments: { v1: cancelledBy('approvals') } });
  });
});

describe('an override', () => {
  test('passes every rule, and is recorded', () => {
    given(policy({ deployers: ['ops'], approvals: {}, after: { environment: 'staging' } }))
      .when(publish('v1', { override: 'incident' }))
      .then({
        accepted: { status: 'running' },
        events: ['PublishRequested', 'DeploymentClaimed', 'PolicyOverridden'],
      });
  });

  test('passes at the grant too', () => {
    given(running('v1'), policy({ approvals: {} }), waiting('v2', { override: 'incident' }))
      .when(complete('succeeded'))
      .then({ deployments: { v2: 'running' } });
  });

  test('raises no alarm if it passes no policy', () => {
    given(policy({ deployers: ['ci'] }))
      .when(publish('v1', { override: 'freeze' }))
      .then({ events: ['PublishRequested', 'DeploymentClaimed'] });
  });
});

describe('holds', () => {
  const guard = policy({ kinds: ['task'], holdOnFailure: true, holdOnAbandon: true });
  const task = { kind: 'task' };
  const held = { deployments: { v2: { status: 'queued', waitingFor: 'freeze' } } };

  test('a deploy that is queued behind a failed migration waits until that is released', () => {
    const history = [guard, running('migrate', task), waiting('v2')];
    given(...history)
      .when(complete('failed'))
      .then({ ...held, environment: { freezes: [{ reason: expect.stringMatching(/did not succeed/) }] } });
    given(...history, complete('failed'))
      .when(forceRelease('migrate'))
      .then({ deployments: { migrate: 'failed', v2: 'running' } });
  });

  test('a repeated release is answered like the first', () => {
    given(guard, failed('migrate', task), forceRelease('migrate'))
      .when(forceRelease('migrate'))
      .then({ answer: { kind: 'accepted', tooLate: false }, events: [] });
  });

  test.each([
    ['is abandoned', [guard, abandoned('migrate', task)]],
    ['is stopped half-way', [guard, cancelled('migrate', task)]],
    ['says that it wants no hold', [guard, failed('migrate', { ...task, holdOnFailure: false })]],
    ['has an override', [guard, failed('migrate', { ...task, override: 'repair' })]],
    ['asks for the hold itself', [failed('migrate', { ...task, holdOnFailure: true })]],
  ])('a migration that %s leaves one', (_, history) => {
    given(...history)
      .when(publish('v2'))
      .then({ refused: { code: 'environment_frozen', freeze: { deploymentId: 'migrate' } } });
  });

  test.each([
    ['gets a signal', [running('v1')]],
    ['runs out of time', [running('v1', { maxRunSeconds: 60 }), wait(60)]],
  ])('so does a deploy that %s', (_, history) => {
    given(policy({ holdOnFailure: true }), ...history, complete('cancelled'))
      .when(publish('v2'))
      .then({ refused: { code: 'environment_frozen', freeze: { deploymentId: 'v1' } } });
  });

  test('a success leaves none, nor does a deploy that someone cancels', () => {
    given(policy({ holdOnFailure: true }), deployed('migrate', task), cancelled('v1', { maxRunSeconds: 60 }))
      .when(publish('v2'))
      .then({ accepted: { status: 'running' } });
  });
});
