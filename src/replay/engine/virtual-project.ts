import type { EnvironmentEventType, EventData } from '../../contract/index.js';
import {
  type Conditions,
  createEvent,
  decide,
  type DeploymentState,
  type EnvironmentEvent,
  type EnvironmentForRules,
  environmentOf,
  type EnvironmentState,
  type EventOf,
  evolve,
  findActive,
  findDeployment,
  fromSnapshot,
  isEnvironmentEvent,
  isoTime,
  newDeployment,
  type ProjectDecision,
  type ProjectState,
  type WantedDeployment,
  withEnvironment,
} from '../../domain/index.js';
import { withTokenHash } from '../export/incident-file.js';
import { type IncidentRequest, type Run } from '../incident.js';
import { type DeploymentSummary, type ReplayCommand, tokenHash } from './commands.js';
import { RunRecorder } from './run-recorder.js';
import { withoutRule } from './without-rule.js';

const REPLAY = { requestId: 'replay', principal: 'replay' };
const NO_REQUEST = { runBy: 'caller', kind: 'deploy', onConflict: 'reject', leaseSeconds: 1 } as const;

/** The real rules for one project, with memory for a store and with the time handed in. */
export class VirtualProject {
  private state: ProjectState;
  private readonly recorder: RunRecorder;
  /** The deployments that the input's requests made. */
  private requested: Set<string> | undefined;

  /** @param runs Receives the run of each request, by its number. */
  constructor(
    name: string,
    environments: readonly EnvironmentState[],
    private readonly requests: readonly IncidentRequest[],
    runs: Map<number, Run>,
    private readonly erasedFence?: number,
  ) {
    this.recorder = new RunRecorder(runs);
    this.state = fromSnapshot({
      name,
      revision: -1,
      environments: environments.map((environment) => withTokenHash(environment, tokenHash)),
      recentlyEnded: [],
      keys: [],
      retiredSlugs: [],
    });
    for (const { carriedOver, environment, deploymentId, number } of requests) {
      if (!carriedOver) break;
      const deployment = findActive(this.environment(environment), deploymentId);
      if (deployment) this.recorder.adopt(deployment, number);
    }
  }

  environment(name: string): EnvironmentForRules {
    return environmentOf(this.state, name);
  }

  /** What a command would lead to. Nothing changes until it is committed. */
  consider({ command, summary, sender }: ReplayCommand, given: Conditions): ProjectDecision {
    const conditions = command.type === 'start' && !sender ? withoutRule('workers', given) : given;
    const findEnded = (wanted: WantedDeployment): DeploymentState | null =>
      summary && 'id' in wanted ? this.standIn(wanted.id, summary, isoTime(conditions.now)) : null;
    return decide(this.state, command, {
      requestId: 'replay',
      principal: sender?.principal ?? 'replay',
      caller: sender?.caller,
      erasedFence: this.erasedFence,
      findEnded,
      ...conditions,
    });
  }

  /** What recorded events lead to, whatever the rules say of them. It throws if they do not fit the state. */
  follow(recorded: readonly EnvironmentEvent[]): ProjectDecision {
    const events = recorded.map((event) => ({ ...event, secrets: { tokenHash } }));
    return { events, state: events.reduce(evolve, this.state), answer: { kind: 'done' } };
  }

  /** @param number The lane of the request that was decided, if it was one. */
  commit(decision: ProjectDecision, number = 0): readonly EnvironmentEvent[] {
    this.state = decision.state;
    const events = decision.events.filter(isEnvironmentEvent);
    const ids = events.map(({ data }) => ('deploymentId' in data ? data.deploymentId : null));
    const only = ids.every((id) => id === ids[0]) ? ids[0] : null;
    this.recorder.record(events, () => number, only ? findDeployment(this.state, only) : undefined);
    return events;
  }

  /** Sets a deployment's deadline as a heartbeat at `at` would, without going through those before it. */
  skipToHeartbeat(environment: string, deploymentId: string, at: number): void {
    this.state = evolve(this.state, this.event('DeploymentHeartbeat', environment, at, { deploymentId }));
  }

  /** Takes away the deadline of a deployment whose heartbeats never stop, or of a claim whose worker is busy. */
  keepAlive(name: string, deploymentId: string): void {
    const environment = this.environment(name);
    const kept = (deployment: DeploymentState): DeploymentState =>
      deployment.id === deploymentId ? { ...deployment, expiresAt: null } : deployment;
    const { holder, queue } = environment;
    this.state = withEnvironment(this.state, {
      ...environment,
      holder: holder && kept(holder),
      queue: queue.map(kept),
    });
  }

  private standIn(id: string, summary: DeploymentSummary, at: string): DeploymentState {
    const data = { ...NO_REQUEST, deploymentId: id, arrivedAt: at };
    const requested = this.event('PublishRequested', summary.environment, Date.parse(at), data);
    const blank = newDeployment(requested, id, { tokenHash });
    const standIn = { ...blank, startedAt: at, endedAt: at, ...summary };
    if (summary.status !== 'succeeded') return standIn;
    // Under another policy, a rollback's target can be another, or may not have succeeded.
    const known = this.environment(summary.environment).versions.succeeded.find((each) => each.id === id);
    if (known) return { ...standIn, version: known.version };
    this.requested ??= new Set(this.requests.map((entry) => entry.deploymentId));
    const hasSucceeded = !this.requested.has(id) || this.recorder.runOf(id)?.status === 'succeeded';
    return hasSucceeded ? standIn : { ...standIn, status: 'failed' };
  }

  private event<Type extends EnvironmentEventType>(
    type: Type,
    environment: string,
    now: number,
    data: EventData<Type>,
  ): EventOf<Type> {
    return createEvent({ now, ...REPLAY }, type, data, { project: this.state.name, environment });
  }
}
