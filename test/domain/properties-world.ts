import fc from 'fast-check';
import { ERRORS, type PublishRequest } from '../../src/contract/index.js';
import {
  type Answer,
  type Command,
  type Conditions,
  createEvent,
  decide,
  type DeploymentState,
  EMPTY_CONTROL,
  emptyProject,
  environmentOf,
  evolveControl,
  evolveDeployment,
  evolveEnvironment,
  followsTheEnd,
  hasEnded,
  isoTime,
  type ProjectDecision,
  type ProjectState,
  publicDeployment,
  publicEnvironment,
} from '../../src/domain/index.js';
import type { Call, LogEntry } from '../../src/guarantees/index.js';
import type { FreezeEvent, IncidentEvent } from '../../src/replay/incident.js';

export const PROJECT = 'shop';
export const ENVIRONMENTS = ['production', 'staging'];

const rarely = <Value>(value: fc.Arbitrary<Value>, oneIn = 4) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: oneIn - 1 }, { arbitrary: value, weight: 1 });
const environment = fc.constantFrom('production', 'production', 'production', 'staging');
/** Counts back from the newest deployment; with `open`, among those that have not ended. */
const target = { pick: fc.nat(7), open: fc.constantFrom(true, true, true, false) };
const choices = {
  environment,
  key: rarely(fc.nat(3)),
  runBy: fc.constantFrom('caller', 'caller', 'orchestrator'),
  onConflict: fc.constantFrom('reject', 'queue', 'queue', 'latest', 'cancel'),
  leaseSeconds: fc.constantFrom(5, 60, 300, 300),
  override: rarely(fc.constant('urgent'), 10),
  maxRunSeconds: rarely(fc.constantFrom(3, 100), 8),
  holdOnAbandon: rarely(fc.constant(true), 4),
};
const kindOf = (weight: number, step: string, fields: Record<string, fc.Arbitrary<unknown>>) => ({
  weight,
  arbitrary: fc.record({ step: fc.constant(step), ...fields }, { noNullPrototype: true }),
});

export type Step = Record<string, any>;

export const steps: fc.Arbitrary<Step[]> = fc.array(
  fc.oneof(
    kindOf(9, 'publish', {
      ...choices,
      kind: fc.constantFrom('deploy', 'deploy', 'deploy', 'deploy', 'task', 'destroy'),
      sequence: rarely(fc.nat(6), 2),
      counter: rarely(fc.constant('nightly')),
      debounceSeconds: rarely(fc.constantFrom(2, 30)),
    }),
    kindOf(1, 'rollback', { ...choices, to: rarely(fc.nat(7), 2) }),
    kindOf(1, 'retry', { pick: fc.nat(7) }),
    kindOf(3, 'start', { ...target, key: rarely(fc.nat(1), 2) }),
    kindOf(4, 'heartbeat', { ...target, wrongToken: rarely(fc.constant(true), 10) }),
    kindOf(7, 'complete', {
      ...target,
      outcome: fc.constantFrom('succeeded', 'succeeded', 'succeeded', 'failed', 'cancelled'),
      wrongToken: rarely(fc.constant(true), 10),
    }),
    kindOf(1, 'cancel', target),
    kindOf(2, 'forceRelease', { ...target, open: fc.boolean() }),
    kindOf(5, 'wait', { ms: fc.constantFrom(1, 41, 1000, 2000, 4999, 5000, 30_000, 60_000, 300_000) }),
    kindOf(2, 'saga', { environment }),
    kindOf(1, 'outage', { ms: fc.constantFrom(6000, 400_000) }),
    kindOf(1, 'freeze', {
      name: fc.constantFrom('a', 'b'),
      environment,
      forMs: rarely(fc.constantFrom(3000, 90_000), 2),
    }),
    kindOf(1, 'unfreeze', { name: fc.constantFrom('a', 'b') }),
  ),
  { minLength: 1, maxLength: 70, size: 'max' },
);

export interface Turn {
  before: ProjectState;
  command: Command;
  conditions: Conditions;
  decision: ProjectDecision;
}

/** One project, with the parts that the server plays: the clock, the freezes, and recalling ended deployments. */
export class World {
  now = Date.parse('2027-03-01T12:00:00Z');
  resumedAt = 0;
  state = emptyProject(PROJECT);
  control = EMPTY_CONTROL;
  readonly log: LogEntry[] = [];
  /** The project's events and the freezes', in the order in which they happened. */
  readonly events: IncidentEvent[] = [];
  readonly calls: Call[] = [];
  readonly turns: Turn[] = [];
  readonly deployments = new Map<string, DeploymentState>();
  private readonly keyed: any[] = [];
  private requests = 0;

  static after(all: readonly Step[]) {
    const world = new World();
    for (const step of all) world.take(step);
    return world;
  }

  get conditions(): Conditions {
    return { now: this.now, resumedAt: this.resumedAt, freezes: this.control.freezes };
  }

  take({ step, ...fields }: Step) {
    const { environment, key, to, debounceSeconds, ...chosen } = fields;
    switch (step) {
      case 'publish':
      case 'rollback': {
        const deploymentId = `dep-${this.requests}`;
        const waitsForLatest = chosen.onConflict === 'latest' || chosen.onConflict === 'cancel';
        const request = {
          runBy: 'caller',
          kind: 'deploy',
          onConflict: 'reject',
          leaseSeconds: 300,
          ...chosen,
          counter: chosen.sequence === undefined ? undefined : chosen.counter,
          version: `v${this.requests}`,
          debounceSeconds: waitsForLatest ? debounceSeconds : undefined,
          arrivedAt: isoTime(this.now),
        } as PublishRequest;
        const command = {
          type: step,
          environment: environment ?? 'production',
          deploymentId,
          request,
          to: to === undefined ? undefined : this.pick({ pick: to }),
          tokenHash: request.runBy === 'caller' ? tokenOf(deploymentId) : undefined,
          key:
            key === undefined
              ? undefined
              : { stored: { hash: `key-${key}`, fingerprint: JSON.stringify(fields) + step } },
        } as Command;
        if (key !== undefined) this.keyed.push(command);
        return this.send(command);
      }
      case 'retry': {
        const earlier = this.keyed.at(-1 - (fields.pick % this.keyed.length));
        const deploymentId = `dep-${this.requests}`;
        return (
          earlier &&
          this.send({ ...earlier, deploymentId, tokenHash: earlier.tokenHash && tokenOf(deploymentId) })
        );
      }
      case 'wait':
        return void (this.now += fields.ms);
      case 'outage':
        return void (this.resumedAt = this.now += fields.ms);
      case 'saga':
        return this.send({ type: 'advance', environment });
      case 'freeze':
      case 'unfreeze':
        return this.changeFreeze(step, fields);
      default: {
        const deploymentId = fields.id ?? this.pick(fields);
        const issued = this.deployments.get(deploymentId)?.internal.tokenHash;
        return this.send({
          type: step,
          deploymentId,
          tokenHash: fields.wrongToken || !(issued || step === 'start') ? 'another' : tokenOf(deploymentId),
          key:
            key === undefined
              ? undefined
              : { stored: { hash: `start-${deploymentId}-${key}`, fingerprint: 'start' } },
          holder: 'worker',
          reason: 'asked',
          outcome: fields.outcome,
        });
      }
    }
  }

  private pick({ pick = 0, open }: Step) {
    const newestFirst = [...this.deployments.values()].reverse();
    const candidates = open
      ? newestFirst.filter((deployment) => !hasEnded(deployment)).reverse()
      : newestFirst;
    // Half of the picks among the open ones are the oldest, which is most often the holder.
    return candidates[(open ? Math.max(0, pick - 3) : pick) % candidates.length]?.id ?? 'dep-unknown';
  }

  private changeFreeze(step: string, { name, environment, forMs }: Step) {
    const occasion = { now: this.now, requestId: `req-${this.requests++}`, principal: 'admin' };
    const until = forMs ? isoTime(this.now + forMs) : null;
    const freeze = { name, reason: 'release', project: '*', environment, from: null, until, weekly: null };
    const event: FreezeEvent =
      step === 'freeze'
        ? createEvent(occasion, 'FreezeSet', freeze)
        : createEvent(occasion, 'FreezeLifted', { name });
    this.control = evolveControl(this.control, event);
    this.events.push(event);
  }

  private send(command: Command) {
    const { state: before, conditions } = this;
    const requestId = `req-${this.requests++}`;
    const findEnded = ({ id }: any) => this.deployments.get(id) ?? null;
    const decision = decide(before, command, { ...conditions, requestId, principal: 'ci', findEnded });
    for (const stored of decision.events) this.append(JSON.parse(JSON.stringify(stored)), before);
    this.state = decision.state;
    this.turns.push({ before, command, conditions, decision });
    this.record(command, decision.answer, requestId);
    return decision.answer;
  }

  private readonly environments = new Map();

  /** Keeps every deployment, as the views do. */
  private append(event: any, project: ProjectState) {
    const revision = this.log.length;
    const known = this.environments.get(event.environment) ?? environmentOf(project, event.environment);
    const { environment, deployment } = evolveEnvironment(known, event, revision);
    this.environments.set(event.environment, environment);
    const late = followsTheEnd(event) && this.deployments.get(event.data.deploymentId);
    const changed = late ? evolveDeployment(late, event, revision) : deployment;
    if (changed) this.deployments.set(changed.id, changed);
    this.log.push({ stream: `project-${PROJECT}`, revision, event });
    this.events.push(event);
  }

  private record(command: any, answer: Answer, requestId: string) {
    if (answer.kind !== 'accepted' && answer.kind !== 'refused') return;
    const newer =
      answer.kind === 'refused' ? this.deployments.get(answer.outdated?.deploymentId ?? '') : undefined;
    const about = answer.deployment ?? newer;
    const deployment = about && publicDeployment(about);
    const asks = command.type === 'publish' || command.type === 'rollback';
    const givesToken = command.type === 'start' || (asks && deployment?.runBy === 'caller');
    const reply =
      answer.kind === 'accepted'
        ? {
            status: 200,
            body: { deployment, claimToken: givesToken ? tokenOf(answer.deployment.id) : undefined },
          }
        : {
            status: ERRORS[answer.code as 'not_found']?.status ?? 400,
            body: { code: answer.code as any, requestId, deployment },
          };
    const sentAt = this.calls.length * 2;
    this.calls.push({
      route: command.type,
      project: PROJECT,
      deploymentId: asks ? undefined : command.deploymentId,
      idempotencyKey: command.key?.stored.hash,
      claimToken: command.type === 'heartbeat' || command.type === 'complete' ? command.tokenHash : undefined,
      outcome: command.outcome,
      sentAt,
      reply: { at: sentAt + 1, ...reply },
    });
    if (!deployment) return;
    const { environment } = deployment;
    const body = publicEnvironment(this.environments.get(environment), this.conditions);
    const read = { at: sentAt + 3, status: 200, body };
    this.calls.push({
      route: 'getEnvironment',
      project: PROJECT,
      environment,
      sentAt: sentAt + 2,
      reply: read,
    });
  }
}

export const tokenOf = (deploymentId: string) => `token-of-${deploymentId}`;

/** Checks a property over seeded random histories. `SHIPLOCK_PROPERTY_RUNS` asks for a longer search. */
export function forAnyHistory(property: (world: World, choice: number) => void | Promise<void>, runs = 150) {
  const numRuns = Number(process.env.SHIPLOCK_PROPERTY_RUNS ?? runs);
  return fc.assert(
    fc.asyncProperty(
      steps,
      fc.noBias(fc.nat(1000)),
      async (all, choice) => void (await property(World.after(all), choice)),
    ),
    { seed: 84, numRuns },
  );
}
