import {
  type DeploymentState,
  type EnvironmentEvent,
  type EventOf,
  evolveDeployment,
  hasEnded,
  newDeployment,
  withDeadlinesOn,
} from '../../domain/index.js';
import { answerTo, type BlockerThen, lastHeardAt, waitsForHolder } from '../explanation.js';
import type { Run } from '../incident.js';

/** A gap of this share of the lease is three heartbeats: more than a delay on the way. */
const STALL = 0.3;

type Requested = EventOf<'PublishRequested'>;
type DeploymentEvent = Exclude<EnvironmentEvent, { type: 'PublishRequested' | 'PublishRejected' }>;

/** Turns one project's events into a run for each request. The domain folds each deployment, and a run shows the result. */
export class RunRecorder {
  /** The number of the request that made each deployment. */
  private readonly numbers = new Map<string, number>();
  private readonly active = new Map<string, DeploymentState>();
  /** The deployment that last got the claim of each environment. */
  private readonly holderIds = new Map<string, string>();

  /** @param runs Receives the run of each request, by its number. */
  constructor(readonly runs = new Map<number, Run>()) {}

  /** Takes up a deployment that was open before the first event. */
  adopt(deployment: DeploymentState, number: number): void {
    const queuedAt = deployment.status === 'queued' ? Date.parse(deployment.requestedAt) : undefined;
    this.numbers.set(deployment.id, number);
    this.runs.set(number, { ...this.keep(deployment), queuedAt });
  }

  /**
   * Takes in the events of one decision.
   * @param decided The deployment after the decision, if the events are about only that one. It saves folding them again.
   */
  record(
    events: readonly EnvironmentEvent[],
    numberOf: (requested: Requested) => number,
    decided?: DeploymentState,
  ): void {
    for (const event of events) {
      if (event.type === 'PublishRequested') this.open(event, events, numberOf(event), decided);
      else if (event.type !== 'PublishRejected') this.update(event, decided);
    }
  }

  runOf(deploymentId: string): Run | undefined {
    return this.runs.get(this.numbers.get(deploymentId) ?? 0);
  }

  private open(
    requested: Requested,
    decision: readonly EnvironmentEvent[],
    number: number,
    decided?: DeploymentState,
  ): void {
    const { deploymentId } = requested.data;
    const { run, blocker = waitsForHolder(run, decision) ? this.holderAt(requested) : undefined } = answerTo(
      requested,
      decision,
    );
    if (blocker) {
      const { deploymentId: id, status } = blocker;
      const heardAt = lastHeardAt(blocker, this.active.get(id)?.leaseSeconds);
      run.blocker = { deploymentId: id, number: this.numbers.get(id), status, heardAt };
    }
    this.runs.set(number, run);
    if (deploymentId === null) return;
    this.numbers.set(deploymentId, number);
    this.active.set(deploymentId, decided ?? newDeployment(requested, deploymentId, {}));
  }

  private update(event: DeploymentEvent, decided?: DeploymentState): void {
    const { deploymentId } = event.data;
    const run = this.runOf(deploymentId);
    if (!run) return;
    const before = this.active.get(deploymentId);
    const state = before && this.keep(decided ?? evolveDeployment(before, event, 0), run);
    Object.assign(run, state, timesSetBy(event, run, before));
  }

  /** Remembers a deployment for as long as it is active, and gives the part of a run that it holds. */
  private keep(deployment: DeploymentState, known?: Run): Run {
    const { id, status, reason, error, rollbackTo, version, supersededBy } = deployment;
    if (hasEnded(deployment)) this.active.delete(id);
    else this.active.set(id, deployment);
    if (status === 'claimed' || status === 'running') this.holderIds.set(deployment.environment, id);
    return {
      status,
      claimedAt: known?.claimedAt ?? instant(deployment.claimedAt),
      startedAt: known?.startedAt ?? instant(deployment.startedAt),
      endedAt: instant(deployment.endedAt),
      reason: reason ?? undefined,
      error: error ?? undefined,
      rollbackTarget: rollbackTo ? { id: rollbackTo, version } : undefined,
      supersededBy: this.numbers.get(supersededBy ?? ''),
      approval: deployment.approval,
      denial: deployment.denial,
      locks: deployment.locks,
    };
  }

  private holderAt({ environment, clockShiftMs = 0 }: Requested): BlockerThen | undefined {
    const holder = this.active.get(this.holderIds.get(environment) ?? '');
    return holder && { ...withDeadlinesOn({ clockShiftMs }, holder), deploymentId: holder.id };
  }
}

const instant = (time: string | null): number | undefined => (time === null ? undefined : Date.parse(time));

/** The times that a timeline shows and a deployment does not keep. */
function timesSetBy(event: DeploymentEvent, run: Run, before: DeploymentState | undefined): Partial<Run> {
  const { type, data, clockShiftMs = 0 } = event;
  const at = Date.parse(event.at);
  if (type === 'DeploymentQueued') return { queuedAt: at };
  if (type === 'DeploymentApproved') return { approvedAt: at };
  if (type === 'DeploymentClaimed' && data.locksRequestedAt)
    return { locksRequestedAt: Date.parse(data.locksRequestedAt) };
  if (type === 'StartPostponed') return { postponedAt: run.postponedAt ?? at };
  if (type === 'CancellationRequested') return { cancelRequestedAt: at };
  if (type === 'LateResultReported') return { lateResult: { at, outcome: data.outcome } };
  if (type === 'HoldReleased') return { holdReleasedAt: at };
  if (!before || (type !== 'DeploymentHeartbeat' && type !== 'DeploymentAbandoned')) return {};
  const heardAt = lastHeardAt(withDeadlinesOn({ clockShiftMs }, before), before.leaseSeconds) ?? at;
  if (type === 'DeploymentAbandoned' && data.reason === 'silent') return { silentFrom: heardAt };
  const from = Math.max(heardAt, run.startedAt ?? at);
  const hasStalled =
    type === 'DeploymentHeartbeat' && !event.resumedAt && at - from > STALL * 1000 * before.leaseSeconds;
  return hasStalled ? { stalls: [...(run.stalls ?? []), { from, until: at }] } : {};
}
