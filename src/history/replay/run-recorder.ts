import { ERRORS } from '../../contract/errors.js';
import type { DeploymentState, EnvironmentEvent, EventOf } from '../../domain/index.js';
import { ENDINGS } from '../guarantees/ledger.js';
import type { Run } from '../incident.js';

interface Tracked {
  readonly number: number;
  readonly deploymentId: string;
  readonly run: Run;
  readonly leaseMs: number;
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
    const run: Run = { status, claimedAt: instant(claimedAt), startedAt: instant(startedAt) };
    if (status === 'queued') run.queuedAt = Date.parse(requestedAt);
    const tracked = this.track(number, id, run, leaseSeconds, lastHeartbeatAt ?? requestedAt);
    if (status !== 'queued') this.holders.set(deployment.environment, tracked);
    return run;
  }

  /** Begins the run of a request. The events that follow fill it in. */
  open({ at, data }: EventOf<'PublishRequested'>, number: number): Run {
    this.latest = { status: 'queued' };
    if (data.deploymentId !== null) this.track(number, data.deploymentId, this.latest, data.leaseSeconds, at);
    return this.latest;
  }

  see(event: Exclude<EnvironmentEvent, { type: 'PublishRequested' }>): void {
    const at = Date.parse(event.at);
    if (event.type === 'PublishRejected') return this.reject(event, at);
    const tracked = this.deployments.get(event.data.deploymentId);
    if (!tracked) return;
    const { run } = tracked;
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
            heardAt,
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
      case 'DeploymentStarted':
        run.status = 'running';
        run.startedAt = tracked.heardAt = at;
        break;
      case 'DeploymentHeartbeat': {
        const from = Math.max(tracked.heardAt, run.startedAt ?? at);
        if (at - from > tracked.leaseMs * STALL && !event.resumedAt)
          (run.stalls ??= []).push({ from, until: at });
        tracked.heardAt = at;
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
        if (run.status === 'abandoned' && run.reason === 'silent') run.silentFrom = tracked.heardAt;
        if (this.holders.get(event.environment) === tracked) this.holders.delete(event.environment);
    }
  }

  private reject({ data }: EventOf<'PublishRejected'>, at: number): void {
    const { latest: run } = this;
    if (!run) return;
    run.status = 'rejected';
    run.answer = ERRORS[data.code].status;
    run.endedAt = at;
    run.reason = data.code;
    run.freeze = data.freeze;
    if (!data.blockedBy) return;
    const { deploymentId, status, lastHeartbeatAt } = data.blockedBy;
    const number = this.deployments.get(deploymentId)?.number;
    run.blocker = { deploymentId, number, status, heardAt: instant(lastHeartbeatAt) };
  }

  private track(
    number: number,
    deploymentId: string,
    run: Run,
    leaseSeconds: number,
    heardAt: string,
  ): Tracked {
    const tracked = { number, deploymentId, run, leaseMs: leaseSeconds * 1000, heardAt: Date.parse(heardAt) };
    this.deployments.set(deploymentId, tracked);
    return tracked;
  }
}
