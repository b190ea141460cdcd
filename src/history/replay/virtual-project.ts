import {
  type Command,
  type Conditions,
  decide,
  type DeploymentState,
  type EnvironmentEvent,
  type EnvironmentForRules,
  type EnvironmentState,
  environmentOf,
  type Event,
  evolve,
  FORMAT_VERSION,
  fromSnapshot,
  isoTime,
  newDeployment,
  type ProjectDecision,
  type ProjectState,
  withEnvironment,
} from '../../domain/index.js';
import type { Attempt, Run } from '../incident.js';
import { withTokenHash } from '../input/incident-file.js';
import { RunRecorder } from './run-recorder.js';

/** An export has no secrets, and a replay has no impostors, so one stand-in serves as every claim token. */
export const TOKEN_HASH = 'replay';

const NO_REQUEST = { runBy: 'caller', kind: 'deploy', onConflict: 'reject', leaseSeconds: 1 } as const;

/** What the input tells of an ended deployment that the state no longer holds. */
export type Recollection = Pick<DeploymentState, 'environment'> & Partial<DeploymentState>;

/** The real rules for one project, with memory for a store and with the time handed in. */
export class VirtualProject {
  private state: ProjectState;
  private readonly recorder = new RunRecorder();

  /** @param runs Receives the run of each request, by its number. */
  constructor(
    name: string,
    environments: readonly EnvironmentState[],
    attempts: readonly Attempt[],
    private readonly runs: Map<number, Run>,
  ) {
    this.state = fromSnapshot({
      name,
      revision: -1,
      environments: environments.map((environment) => withTokenHash(environment, TOKEN_HASH)),
      recentlyEnded: [],
      keys: [],
      retiredSlugs: [],
    });
    for (const { carriedOver, environment, deploymentId, number } of attempts) {
      if (!carriedOver) break;
      const { holder, queue } = this.environment(environment);
      const deployment = [holder, ...queue].find((open) => open?.id === deploymentId);
      if (deployment) runs.set(number, this.recorder.adopt(deployment, number));
    }
  }

  environment(name: string): EnvironmentForRules {
    return environmentOf(this.state, name);
  }

  /** What a command would lead to. Nothing changes until it is committed. */
  consider(command: Command, conditions: Conditions, recollection?: Recollection): ProjectDecision {
    const { now, resumedAt, freezes } = conditions;
    const context = { now, resumedAt, freezes, requestId: 'replay', principal: 'replay' };
    const decision = decide(this.state, command, context);
    const { answer } = decision;
    if (answer.kind !== 'recall') return decision;
    const recalled =
      recollection && 'id' in answer.wanted
        ? this.standIn(answer.wanted.id, recollection, isoTime(now))
        : null;
    return decide(this.state, command, { ...context, recalled });
  }

  /** @param number The lane of the request that was decided, if it was one. */
  commit(decision: ProjectDecision, number = 0): readonly EnvironmentEvent[] {
    this.state = decision.state;
    const events = decision.events as readonly EnvironmentEvent[];
    for (const event of events) {
      if (event.type === 'PublishRequested') this.runs.set(number, this.recorder.open(event, number));
      else this.recorder.see(event);
    }
    return events;
  }

  /** Sets a deployment's deadline as a heartbeat at `at` would, without going through those before it. */
  skipToHeartbeat(environment: string, deploymentId: string, at: number): void {
    this.state = evolve(
      this.state,
      this.event('DeploymentHeartbeat', environment, isoTime(at), { deploymentId }),
    );
  }

  /** A waiter that heartbeats for as long as it takes has no deadline, until it is granted the claim. */
  keepWaiting(name: string, deploymentId: string): void {
    const environment = this.environment(name);
    const queue = environment.queue.map((waiter) =>
      waiter.id === deploymentId ? { ...waiter, expiresAt: null } : waiter,
    );
    this.state = withEnvironment(this.state, { ...environment, queue });
  }

  private standIn(id: string, recollection: Recollection, at: string): DeploymentState {
    const data = { ...NO_REQUEST, deploymentId: id, arrivedAt: at };
    const requested = this.event('PublishRequested', recollection.environment, at, data);
    const blank = newDeployment(requested, id, { tokenHash: TOKEN_HASH });
    return { ...blank, startedAt: at, endedAt: at, ...recollection };
  }

  private event<Type extends string, Data>(
    type: Type,
    environment: string,
    at: string,
    data: Data,
  ): Event<Type, Data, string, string> {
    const { name: project } = this.state;
    return {
      v: FORMAT_VERSION,
      type,
      at,
      requestId: 'replay',
      principal: 'replay',
      project,
      environment,
      data,
    };
  }
}

/** The command that an attempt was, and for a rollback, what its request tells of the target. */
export function asCommand(attempt: Attempt, request = attempt.request): [Command, Recollection?] {
  const { environment, deploymentId } = attempt;
  const { rollbackTo, version = null, metadata = null } = request;
  const command = {
    type: 'publish',
    environment,
    deploymentId,
    tokenHash: TOKEN_HASH,
    request: { arrivedAt: isoTime(attempt.at), ...request },
  } as const;
  if (rollbackTo === undefined) return [command];
  return [
    { ...command, type: 'rollback', to: rollbackTo },
    { environment, status: 'succeeded', version, metadata },
  ];
}
