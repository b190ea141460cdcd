import {
  activeFreezes,
  decide,
  environmentOf,
  evolve,
  fromSnapshot,
  hasEnded,
  nextDueAt,
  type ProjectEvent,
  type ProjectState,
  toSnapshot,
} from '../../src/domain/index.js';
import { checkGuarantees, describeViolation } from '../support/guarantees.js';
import { ENVIRONMENTS, forAnyHistory, World } from './properties-world.js';

const asStored = (value: unknown) => JSON.parse(JSON.stringify(value));
const plain = (state: ProjectState) => asStored({ ...toSnapshot(state), active: state.active.toObject() });
const eventsOf = (world: World) => world.log.map(({ event }) => event as any);
const occasion = { requestId: 'req-saga', principal: 'shiplock' };

describe('over any history of mixed policies, rollbacks, freezes, keys, outages and time', () => {
  test('the histories reach every kind of event and refusal', async () => {
    const seen = new Set<string>();
    await forAnyHistory((world) => {
      for (const { type, data } of eventsOf(world))
        seen
          .add(type)
          .add(data.code ?? data.reason)
          .add(data.rollbackTo && 'rollback');
      for (const { reply } of world.calls) seen.add(reply!.body.code!);
    });
    const wanted = `PublishRejected DeploymentQueued DeploymentStarted DeploymentHeartbeat DeploymentSucceeded
      DeploymentFailed DeploymentCancelled CancellationRequested LateResultReported HoldReleased rollback silent
      never_started forced replaced outdated publish_in_progress environment_frozen claim_lost already_started
      not_claimed idempotency_key_reused`.split(/\s+/);
    expect(wanted.filter((each) => !seen.has(each))).toEqual([]);
  });

  test('the guarantees hold, and the saga alone ends everything that is silent', () =>
    forAnyHistory((world) => {
      for (let hours = 0; hours < 40; hours++) {
        world.take({ step: 'wait', ms: 3_600_000 });
        for (const environment of ENVIRONMENTS) world.take({ step: 'saga', environment });
      }
      const violations = checkGuarantees(world.log, { calls: world.calls, settledAt: world.now });
      expect(violations.map(describeViolation)).toEqual([]);
    }, 400));

  test('a snapshot at any point, with the stored events after it, folds to the same state', () =>
    forAnyHistory((world, choice) => {
      const { before } = world.turns[choice % world.turns.length] ?? { before: world.state };
      const later: ProjectEvent[] = eventsOf(world).slice(before.revision + 1);
      const restored = fromSnapshot(asStored(toSnapshot(before)));
      expect(plain(later.reduce(evolve, restored))).toEqual(plain(world.state));
    }));

  test('no decision that writes leaves a ready waiter behind a free environment', () =>
    forAnyHistory((world) => {
      for (const { command, decision, conditions } of world.turns) {
        const last = decision.events.at(-1);
        const name = command.type === 'advance' ? command.environment : last?.environment;
        if (!name || last?.type === 'LateResultReported') continue;
        const environment = environmentOf(decision.state, name);
        const frozen = activeFreezes(environment, conditions).length > 0;
        const next = environment.queue.find((waiter) => !frozen || waiter.override !== null);
        if (next && !environment.holder) expect(Date.parse(next.notBefore!)).toBeGreaterThan(conditions.now);
      }
    }));

  test('nothing is due before nextDueAt, and unless a freeze or an outage postpones it, something is due then', () =>
    forAnyHistory((world) => {
      for (const { decision, conditions } of world.turns) {
        for (const [name, { state: environment }] of decision.state.environments) {
          const dueAt = nextDueAt(environment);
          const dueBy = (now: number, under = conditions) =>
            decide(decision.state, { type: 'advance', environment: name }, { ...under, ...occasion, now })
              .events;
          const justBefore = dueAt === null ? conditions.now + 1e9 : dueAt - 1;
          if (justBefore >= conditions.now) expect(dueBy(justBefore)).toEqual([]);
          const postponed =
            environment.holds.length > 0 || environment.queue.some((waiter) => waiter.override);
          if (dueAt !== null && !postponed)
            expect(dueBy(dueAt, { now: 0, resumedAt: 0, freezes: [] })).not.toEqual([]);
        }
      }
    }, 80));

  test('only an override is granted during a freeze or a hold', () =>
    forAnyHistory((world) => {
      for (const { decision, conditions } of world.turns) {
        for (const { type, environment, data } of decision.events) {
          if (type !== 'DeploymentClaimed' || world.deployments.get(data.deploymentId)!.override) continue;
          const inForce = conditions.freezes.filter(
            (freeze) =>
              freeze.environment === environment &&
              (!freeze.until || Date.parse(freeze.until) > conditions.now),
          );
          expect(inForce).toEqual([]);
        }
      }
      const holds = new Map<string, string>();
      for (const { type, environment, data } of eventsOf(world)) {
        const { holdOnAbandon, startedAt, override } = world.deployments.get(data.deploymentId) ?? {};
        if (data.reason === 'silent' && holdOnAbandon && startedAt) holds.set(data.deploymentId, environment);
        if (type === 'HoldReleased') holds.delete(data.deploymentId);
        if (type === 'DeploymentClaimed' && !override) expect([...holds.values()]).not.toContain(environment);
      }
    }));

  test('queue drops nothing and keeps its order, and whatever is superseded names what replaced it', () =>
    forAnyHistory((world) => {
      const all = [...world.deployments.values()];
      for (const { status, onConflict, reason, rollbackTo, supersededBy } of all) {
        if (status !== 'superseded') continue;
        expect(world.deployments.has(supersededBy!)).toBe(true);
        if (onConflict === 'queue' || rollbackTo) expect(reason).toBe('outdated');
      }
      for (const name of ENVIRONMENTS) {
        const fences = all
          .filter((each) => each.environment === name && each.fence && !each.override && !each.rollbackTo)
          .map((each) => each.fence!);
        expect(fences).toEqual(fences.toSorted((left, right) => left - right));
      }
    }));

  test('without an override, no older number starts after a newer, and none shown before a rollback after its grant', () =>
    forAnyHistory((world) => {
      for (const name of ENVIRONMENTS) {
        const shownBefore = new Map<string, Map<unknown, number>>();
        const [shown, lowestAllowed] = [new Map(), new Map()];
        const raise = (numbers, counter, to) => numbers.set(counter, Math.max(numbers.get(counter) ?? 0, to));
        for (const { type, data } of eventsOf(world).filter((event) => event.environment === name)) {
          if (type === 'PublishRequested') {
            if (data.sequence !== undefined) raise(shown, data.counter ?? null, data.sequence);
            shownBefore.set(data.deploymentId, new Map(shown));
          }
          if (type !== 'DeploymentClaimed' && type !== 'DeploymentStarted') continue;
          const { sequence, counter, override, rollbackTo, kind, runBy } = world.deployments.get(
            data.deploymentId,
          )!;
          if (sequence !== null && !override)
            expect(sequence).toBeGreaterThanOrEqual(lowestAllowed.get(counter) ?? 0);
          const starts = type === 'DeploymentStarted' || runBy === 'caller';
          if (starts && sequence !== null && kind !== 'task') raise(lowestAllowed, counter, sequence);
          if (rollbackTo)
            for (const [each, top] of shownBefore.get(data.deploymentId)!)
              raise(lowestAllowed, each, top + 1);
        }
      }
    }, 300));

  test('live is the last success that was no task, and a destroy clears it', () =>
    forAnyHistory((world) => {
      for (const name of ENVIRONMENTS) {
        const last = eventsOf(world)
          .filter(({ type, environment }) => type === 'DeploymentSucceeded' && environment === name)
          .map(({ data }) => world.deployments.get(data.deploymentId)!)
          .findLast(({ kind }) => kind !== 'task');
        expect(environmentOf(world.state, name).live?.id).toBe(last?.kind === 'deploy' ? last.id : undefined);
      }
    }));

  test('a key makes at most one deployment, and every answer shows a deployment as it then was', () =>
    forAnyHistory((world) => {
      const keys = eventsOf(world).flatMap(({ secrets }) => secrets?.key?.hash ?? []);
      expect(new Set(keys).size).toBe(keys.length);
      for (const { decision } of world.turns) {
        const { answer, events } = decision;
        const late = events.find((event) => event.type === 'LateResultReported');
        if (late) expect(answer).toMatchObject({ deployment: { lateResult: late.data.outcome } });
        if (answer.kind === 'accepted' && hasEnded(answer.deployment)) {
          expect(world.deployments.get(answer.deployment.id)!.status).toBe(answer.deployment.status);
        }
      }
    }, 400));
});

// A counterexample that takes a longer search than the one above to find.
test('a command can name the oldest remembered deployment in the decision that pushes it out', () => {
  const deploy = [{ step: 'publish' }, { step: 'complete', open: true, outcome: 'succeeded' }];
  const world = World.after([
    ...deploy,
    ...deploy,
    ...deploy,
    ...deploy,
    { step: 'publish' },
    { step: 'wait', ms: 300_000 },
  ]);
  expect(world.state.recentlyEnded.at(-1)!.id).toBe('dep-0');
  expect(world.take({ step: 'heartbeat', id: 'dep-0' })).toMatchObject({ code: 'claim_lost' });
  expect(world.log.at(-1)!.event.type).toBe('DeploymentAbandoned');
});
