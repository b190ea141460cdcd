import { ERRORS } from '../../contract/errors.js';
import { type DeploymentState, type EnvironmentEvent, type EventOf, steadyTime } from '../../domain/index.js';
import { ENDINGS } from '../../guarantees/log-state.js';
import type { Run } from '../incident.js';

interface Tracked {
  readonly number: number;
  readonly deploymentId: string;
  readonly run: Run;
  readonly leaseMs: number;
  /** In steady time, so that a step of the clock is not taken for silence. */
  heardAt: number;
}

/** A gap of this share of the lease is three heartbeats: more than a delay on the way. */
const STALL = 0.3;

const instant = (time: string | null): number | undefined => (time === null ? undefined : Date.parse(time));

/** Turns one project's events, recorded or replayed, into a run for each request. */
export class RunRecorder {
  private readonly deployments = new Map<string, Tracked>();
  private readonly holders = new Map<string, Tracked>();
  private latest: Run | undefined;

  /** Takes up a deployment that was open before the first event. */
  adopt(deployment: DeploymentState, number: number): Run {
    const { id, status, requestedAt, claimedAt, startedAt, lastHeartbeatAt, leaseSeconds } = deployment;
    const { rollbackTo, version } = deployment;
    const run: Run = { status, claimedAt: instant(claimedAt), startedAt: instant(startedAt) };
    if (rollbackTo) run.rollbackTarget = { id: rollbackTo, version };
    if (status === 'queued') run.queuedAt = Date.parse(requestedAt);
    const heard = { at: lastHeartbeatAt ?? requestedAt, clockShiftMs: deployment.internal.shifts?.expiresAt };
    const tracked = this.track(number, id, run, leaseSeconds, steadyTime(heard));
    if (status !== 'queued') this.holders.set(deployment.environment, tracked);
    return run;
  }

  /** Begins the run of a request. The events that follow fill it in. */
  open(event: EventOf<'PublishRequested'>, number: number): Run {
    const { data } = event;
    this.latest = { status: 'queued' };
    if (data.rollbackTo) this.latest.rollbackTarget = { id: data.rollbackTo, version: data.version ?? null };
    if (data.deploymentId !== null)
      this.track(number, data.deploymentId, this.latest, data.leaseSeconds, steadyTime(event));
    return this.latest;
  }

  see(event: Exclude<EnvironmentEvent, { type: 'PublishRequested' }>): void {
    const at = Date.parse(event.at);
    if (event.type === 'PublishRejected') return this.reject(event, at);
    const tracked = this.deployments.get(event.data.deploymentId);
    if (!tracked) return;
    const { run } = tracked;
    const { clockShiftMs = 0 } = event;
    switch (event.type) {
      case 'DeploymentQueued': {
        const holder = this.holders.get(event.environment);
        run.answer = 202;
        run.queuedAt = at;
        if (holder) {
          const { deploymentId, number, heardAt } = holder;
          run.blocker = {
            deploymentId,
            number,
            status: holder.run.startedAt ? 'running' : 'claimed',
            heardAt: heardAt + clockShiftMs,
          };
        }
        break;
      }
      case 'DeploymentClaimed':
        // A request can be queued and granted in one decision, as when it replaces a waiter.
        if (run === this.latest && (run.queuedAt ?? at) === at && !run.blocker) run.answer = 201;
        run.claimedAt = at;
        run.status = event.data.runBy === 'caller' ? 'running' : 'claimed';
        if (run.status === 'running') run.startedAt = at;
        this.holders.set(event.environment, tracked);
        break;
      case 'StartPostponed':
        run.postponedAt ??= at;
        break;
      case 'DeploymentStarted':
        run.status = 'running';
        run.startedAt = at;
        tracked.heardAt = steadyTime(event);
        break;
      case 'DeploymentHeartbeat': {
        const from = Math.max(tracked.heardAt + clockShiftMs, run.startedAt ?? at);
        if (at - from > tracked.leaseMs * STALL && !event.resumedAt)
          (run.stalls ??= []).push({ from, until: at });
        tracked.heardAt = steadyTime(event);
        break;
      }
      case 'CancellationRequested':
        run.cancelRequestedAt = at;
        run.reason = event.data.reason;
        break;
      case 'LateResultReported':
        run.lateResult = { at, outcome: event.data.outcome };
        break;
      case 'HoldReleased':
        run.holdReleasedAt = at;
        break;
      default:
        run.status = ENDINGS[event.type] ?? run.status;
        run.endedAt = at;
        if ('reason' in event.data) run.reason = event.data.reason ?? run.reason;
        if ('error' in event.data) run.error = event.data.error;
        if ('supersededBy' in event.data)
          run.supersededBy = this.deployments.get(event.data.supersededBy)?.number;
        if (run.status === 'abandoned' && run.reason === 'silent')
          run.silentFrom = tracked.heardAt + clockShiftMs;
        if (this.holders.get(event.environment) === tracked) this.holders.delete(event.environment);
    }
  }

  /** How a deployment has fared so far, if its request has been seen. */
  runOf(deploymentId: string): Run | undefined {
    return this.deployments.get(deploymentId)?.run;
  }

  private reject({ data, clockShiftMs = 0 }: EventOf<'PublishRejected'>, at: number): void {
    const { latest: run } = this;
    if (!run) return;
    run.status = 'rejected';
    run.answer = ERRORS[data.code].status;
    run.endedAt = at;
    run.reason = data.code;
    run.freeze = data.freeze;
    run.outdated = data.outdated;
    // What outdates a request may have ended long ago, and is then not in its way.
    const deploymentId = data.blockedBy?.deploymentId ?? data.outdated?.deploymentId;
    if (deploymentId === undefined) return;
    const { status, lastHeartbeatAt = null } = data.blockedBy ?? {};
    const tracked = this.deployments.get(deploymentId);
    const heardAt = lastHeartbeatAt !== null && tracked ? tracked.heardAt + clockShiftMs : undefined;
    run.blocker = { deploymentId, number: tracked?.number, status, heardAt };
  }

  private track(
    number: number,
    deploymentId: string,
    run: Run,
    leaseSeconds: number,
    heardAt: number,
  ): Tracked {
    const tracked = { number, deploymentId, run, leaseMs: leaseSeconds * 1000, heardAt };
    this.deployments.set(deploymentId, tracked);
    return tracked;
  }
}
