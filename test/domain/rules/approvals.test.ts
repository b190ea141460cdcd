import { NO_POLICIES } from '../../../src/domain/index.js';
import { approve, cancelledBy, decline, deniedBy, policy, removePolicy } from './policy-steps.js';
import {
  about,
  cancel,
  complete,
  deployed,
  freeze,
  given,
  heartbeat,
  type Options,
  publish,
  rollback,
  rolledBack,
  running,
  start,
  wait,
  waiting,
} from './specification.js';

const guard = policy({ approvals: {} });
const two = policy({ approvals: { count: 2, from: ['team:release', 'carol'] } });
const inTeam = (person: string, more = {}) => ({ person, teams: ['release'], ...more });
const asked = (version: string, options?: Options) => running(version, { person: 'alice', ...options });
const pending = { status: 'queued', waitingFor: 'approval' };
const latest = { onConflict: 'latest' };
const byWorker = { runBy: 'orchestrator' };

describe('a request that needs approval', () => {
  test.each(['reject', 'queue', 'latest', 'cancel'])(
    'waits with onConflict %s, and stops nothing',
    (onConflict) => {
      given(running('v1'), waiting('v2', latest), guard)
        .when(publish('v3', { onConflict }))
        .then({
          accepted: { ...pending, approval: { state: 'pending', needs: [{ policy: 'guard', missing: 1 }] } },
          answer: { queuePosition: null },
          events: ['PublishRequested', 'DeploymentQueued', 'ApprovalRequested'],
        });
    },
  );

  test('makes nothing busy', () => {
    given(policy({ kinds: ['deploy'], approvals: {} }), asked('v1'))
      .when(publish('migrate', { kind: 'task' }))
      .then({ accepted: { status: 'running' }, deployments: { v1: pending } });
  });

  test('does not fill the queue for others, and has a limit of its own', () => {
    const many = Array.from({ length: 100 }, (_, index) => asked(`v${index}`));
    const history = [running('holder'), guard, ...many];
    given(...history)
      .when(publish('one more'))
      .then({ refused: 'queue_full' });
    given(...history)
      .when(publish('hotfix', { onConflict: 'queue', override: 'incident' }))
      .then({ answer: { queuePosition: 1 } });
  });

  test('replaces unapproved ones as onConflict allows, but never one that has an approval', () => {
    given(two, asked('queued'), asked('half', latest), approve('half', 'carol'), asked('plain', latest))
      .when(publish('new', latest))
      .then({ deployments: { queued: pending, half: pending, plain: 'superseded', new: pending } });
  });

  test('neither refuses an older pipeline nor is replaced by it', () => {
    given(guard, asked('v9', { ...latest, sequence: 9 }))
      .when(publish('v8', { ...latest, sequence: 8 }))
      .then({ deployments: { v8: pending, v9: pending } });
  });

  test('is cancelled after 24 hours, and then cannot be approved', () => {
    const history = [guard, asked('v1', byWorker), wait(24 * 3600 - 1)];
    given(...history)
      .when(approve('v1'))
      .then({ accepted: { status: 'claimed' } });
    given(...history, wait(1))
      .when(approve('v1'))
      .then({
        answer: { tooLate: true },
        deployments: { v1: { ...cancelledBy('approvals'), approval: { state: 'expired' } } },
      });
  });

  test('lives by its heartbeats, as any waiting caller does', () => {
    given(guard, asked('v1'), asked('v2'), wait(200), heartbeat('v1'))
      .when(wait(200))
      .then({ deployments: { v1: pending, v2: 'abandoned' } });
  });

  test('can neither be started nor reported as a success', () => {
    given(guard, asked('v1', byWorker)).when(start('v1')).then({ refused: 'not_claimed' });
    given(guard, asked('v1')).when(complete('succeeded', 'v1')).then({ refused: 'not_claimed' });
  });
});

describe('an approval', () => {
  test('lets that one deployment go', () => {
    given(guard, asked('v1'), asked('v1', { as: 'again' }))
      .when(approve('v1'), complete('succeeded'))
      .then({
        deployments: {
          v1: { status: 'succeeded', approval: { state: 'approved', approvedBy: [{ person: 'bob' }] } },
          again: pending,
        },
      });
  });

  test('counts once for each person, under whatever name', () => {
    const history = [two, asked('v1'), approve('v1', inTeam('bob'))];
    given(...history)
      .when(approve('v1', inTeam('bob')), approve('v1', inTeam('robert', { aliases: ['bob'] })))
      .then({ events: [], answer: { tooLate: false }, deployments: { v1: pending } });
    given(...history)
      .when(approve('v1', 'carol'))
      .then({ events: ['ApprovalGiven', 'DeploymentApproved', 'DeploymentClaimed'] });
  });

  test('must satisfy each policy', () => {
    given(guard, policy({ name: 'security', approvals: { from: ['sam'] } }), asked('v1'))
      .when(approve('v1'))
      .then({ accepted: { ...pending, approval: { needs: [{ missing: 0 }, { missing: 1 }] } } });
  });

  test.each([
    ['the requester', { person: 'alice' }, inTeam('alice'), /your own/],
    ['the requester, renamed', { person: 'alice' }, inTeam('al', { aliases: ['alice'] }), /your own/],
    ['the actor of a shared token', { actor: 'Alice' }, inTeam('alice'), /your own/],
    ['the actor, by the name of their token', { actor: 'token-of-alice' }, inTeam('alice'), /your own/],
    [
      'the actor, by the name that they signed in under',
      { actor: 'ally' },
      inTeam('alice', { verified: { provider: 'company', actor: 'Ally' } }),
      /your own/,
    ],
    ['a job that a person started', {}, { onBehalfOf: 'carol', teams: ['release'] }, /Only a person/],
    ['a person who is not named', {}, { person: 'mallory' }, /team:release, carol/],
  ])('does not come from %s', (_, request, caller, detail) => {
    for (const review of [approve, decline])
      given(two, running('v1', request))
        .when(review('v1', caller))
        .then({
          refused: deniedBy('approvals', detail),
          events: ['ActionDenied'],
          deployments: { v1: pending },
        });
  });

  test('is refused where none is needed', () => {
    given(running('v1')).when(approve('v1')).then({ refused: 'no_approval_needed' });
  });

  test('does not revive what was cancelled, nor pass a freeze', () => {
    given(guard, asked('v1'), cancel('v1'))
      .when(approve('v1'))
      .then({ answer: { tooLate: true }, events: [] });
    given(guard, asked('v1'), freeze())
      .when(approve('v1'))
      .then({ accepted: { waitingFor: 'freeze' } });
  });
});

test('a decline cancels it, even after an approval, until it starts', () => {
  const declined = { status: 'cancelled', approval: { state: 'declined', declinedBy: { person: 'carol' } } };
  given(guard, asked('v1')).when(decline('v1', 'carol')).then({ accepted: declined });
  given(guard, asked('v1', byWorker), approve('v1'))
    .when(decline('v1', 'carol'))
    .then({ accepted: declined });
  given(guard, asked('v1'), approve('v1'))
    .when(decline('v1', 'carol'))
    .then({ answer: { tooLate: true }, accepted: { status: 'running' } });
});

describe('once approved', () => {
  test('it joins the end of the queue, even with reject', () => {
    given(running('v1'), guard, asked('v2'), waiting('migrate', { kind: 'task', override: 'now' }))
      .when(approve('v2'))
      .then({ accepted: { waitingFor: 'turn' }, answer: { queuePosition: 2 } });
  });

  test('it replaces and stops earlier deploys, as its onConflict says', () => {
    given(running('v1'), guard, asked('v2', latest), approve('v2'), asked('v3', { onConflict: 'cancel' }))
      .when(approve('v3'))
      .then({ deployments: { v1: { cancelRequested: true }, v2: 'superseded', v3: 'queued' } });
  });

  test('it never stops a later one, and is outdated when that starts', () => {
    const history = [guard, asked('v1', { onConflict: 'cancel' }), asked('v2', byWorker), approve('v2')];
    given(...history, approve('v1'))
      .when(start('v2'), complete('failed'))
      .then({ deployments: { v1: { status: 'superseded', reason: 'outdated', supersededBy: 'v2' } } });
  });
});

describe('it is outdated', () => {
  const history = [deployed('v1'), deployed('v2'), guard, asked('v3')];
  const now = { override: 'incident' };

  test.each([
    ['deploy', publish('hotfix', now)],
    ['rollback', rollback()],
    ['destroy', publish('gone', { ...now, kind: 'destroy' })],
  ])('by a later %s that starts', (_, step) => {
    given(...history, step)
      .when(approve('v3'))
      .then({ answer: { tooLate: true }, deployments: { v3: { status: 'superseded', reason: 'outdated' } } });
  });

  test('not by a task, nor by an earlier request', () => {
    given(guard, asked('v1'), asked('v2'), deployed('migrate', { ...now, kind: 'task' }))
      .when(approve('v1'), complete('succeeded'), approve('v2'))
      .then({ deployments: { v1: 'succeeded', v2: 'running' } });
  });
});

describe('a rollback', () => {
  const metadata = { image: 'a', flags: { x: 1, y: 2 } };
  const history = [deployed('v1', { metadata }), deployed('v2'), deployed('v3')];

  test.each([{}, { to: 'v1', metadata: { flags: { y: 2, x: 1 }, image: 'a' } }])(
    'needs none: %j',
    (options) => {
      given(...history, guard)
        .when(rollback(options))
        .then({ accepted: { status: 'running' } });
    },
  );

  const older = Array.from({ length: 50 }, (_, index) => deployed(`w${index}`));
  test.each([
    ['with other metadata', [], { to: 'v1', metadata: { image: 'evil' } }],
    ['to a version that was left behind', [rolledBack()], { toVersion: 'v3' }],
    ['to one that was left behind long ago', [rolledBack(), ...older], { toVersion: 'v3' }],
    ['after a destroy', [deployed('gone', { kind: 'destroy' })], {}],
    ['past a destroy', [deployed('gone', { kind: 'destroy' }), deployed('v4')], {}],
  ])('needs one %s', (_, more, options) => {
    given(...history, ...more, guard)
      .when(rollback(options))
      .then({ accepted: pending });
  });

  test('that awaits approval holds up no other, and supersedes nothing', () => {
    given(...history, running('v4', byWorker), guard, rollback({ as: 'odd', to: 'v1', metadata: { a: 1 } }))
      .when(wait(1))
      .then({ deployments: { v4: 'claimed' }, environment: { rollbackTarget: { id: 'v2' } } });
  });

  test('is cancelled if its target is left behind while it waits', () => {
    given(...history, guard, running('migrate', { kind: 'task', override: 'now' }))
      .when(
        rollback({ to: 'v1' }),
        rollback({ as: 'second', to: 'v2' }),
        complete('succeeded'),
        complete('succeeded'),
      )
      .then({ deployments: { second: cancelledBy('approvals') } });
  });
});

describe('a change of policy', () => {
  test('that asks for more keeps it waiting, and tells the approvers again', () => {
    given(guard, asked('v1'), two)
      .when(approve('v1', 'carol'))
      .then({ accepted: pending, events: ['ApprovalRequested', 'ApprovalGiven'] });
  });

  test('that asks for more after the approval cancels it at its grant', () => {
    given(running('v0'), guard, asked('v1'), approve('v1', 'carol'), two)
      .when(complete('succeeded'))
      .then({ deployments: { v1: cancelledBy('approvals') } });
  });

  test('that asks for none lets it go', () => {
    given(guard, asked('v1'), removePolicy())
      .when(wait(1))
      .then({ deployments: { v1: { status: 'running', approval: { needs: [] } } } });
  });

  test('is not made up by a replica that has yet to hear of the policy', () => {
    given(guard, asked('v1'))
      .when(about('heartbeat', 'v1', {}, { policies: NO_POLICIES }))
      .then({ accepted: pending });
  });
});
