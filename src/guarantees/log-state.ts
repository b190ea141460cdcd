import type { DeploymentStatus, Kind } from '../contract/index.js';
import type { AnyEvent, EventOf } from '../domain/index.js';

/*
 * The checkers' own bookkeeping. It takes only types from the domain, so that it cannot inherit its bugs, and it
 * forgets a deployment as soon as that ends, so that it does not grow with the log.
 */

/** An event and its place in the log. */
export interface LogEntry {
  readonly stream: string;
  readonly revision: number;
  readonly event: AnyEvent;
}

export interface OpenDeployment {
  readonly id: string;
  readonly request: EventOf<'PublishRequested'>['data'];
  readonly requested: LogEntry;
  readonly followsCurrentRules: boolean;
  status: 'queued' | 'claimed' | 'running';
  /** The event that set its present deadline, and how long after it that falls. Null while it has none. */
  timer: { readonly setBy: LogEntry; readonly seconds: number } | null;
}

export interface TrackedEnvironment {
  fence: number;
  longestLeaseSeconds: number;
  holder: OpenDeployment | undefined;
  readonly open: Map<string, OpenDeployment>;
}

export interface TrackedStream {
  last: LogEntry;
  /** The last fence of an erased project of this name. */
  erasedFence?: number;
  readonly environments: Map<string, TrackedEnvironment>;
}

/**
 * How long after a change in the control stream a decision may still be made without it. The change and the decision
 * each have 5 s to be written, and a replica trusts its copy for 1 s.
 */
export const CONTROL_LAG_MS = 11_000;

export const ENDINGS: Partial<Record<AnyEvent['type'], DeploymentStatus>> = {
  DeploymentSucceeded: 'succeeded',
  DeploymentFailed: 'failed',
  DeploymentCancelled: 'cancelled',
  DeploymentSuperseded: 'superseded',
  DeploymentAbandoned: 'abandoned',
};

export function subjectOf({ data }: AnyEvent): string | undefined {
  return ('deploymentId' in data && data.deploymentId) || undefined;
}

/** Events of format 1 were decided under the rules of release 0.1, and were right by those. */
export function followsCurrentRules({ v }: AnyEvent): boolean {
  return v > 1;
}

/** When an event happened, on a clock that steps of the database's clock do not move. */
export function steadyTime({ at, clockShiftMs = 0 }: { at: string; clockShiftMs?: number }): number {
  return Date.parse(at) - clockShiftMs;
}

export function kindOf({ request }: OpenDeployment): Kind | 'rollback' {
  return request.rollbackTo ? 'rollback' : request.kind;
}

export class LogState {
  readonly streams = new Map<string, TrackedStream>();
  /** By stream, the revision of its latest event, while that is an erased one. */
  readonly erasing = new Map<string, number>();

  previous({ stream }: LogEntry): LogEntry | undefined {
    return this.streams.get(stream)?.last;
  }

  environment({ stream, event }: LogEntry): TrackedEnvironment | undefined {
    return this.streams.get(stream)?.environments.get(event.environment ?? '');
  }

  environments(): TrackedEnvironment[] {
    return [...this.streams.values()].flatMap(({ environments }) => [...environments.values()]);
  }

  /** The waiter or holder that an event is about. */
  subject(entry: LogEntry): OpenDeployment | undefined {
    return this.environment(entry)?.open.get(subjectOf(entry.event) ?? '');
  }

  /** The deployment that may act on its target from this event on. */
  starting(entry: LogEntry): OpenDeployment | undefined {
    const { type, data } = entry.event;
    const starts = type === 'DeploymentStarted' || (type === 'DeploymentClaimed' && data.runBy === 'caller');
    return starts ? this.subject(entry) : undefined;
  }

  record(entry: LogEntry): void {
    const tracked: TrackedStream = this.streams.get(entry.stream) ?? {
      last: entry,
      environments: new Map<string, TrackedEnvironment>(),
    };
    tracked.last = entry;
    this.streams.set(entry.stream, tracked);
    const { event } = entry;
    this.erasing.delete(entry.stream);
    if (event.type === 'ProjectErased') tracked.erasedFence = event.data.lastFence;
    const id = subjectOf(event);
    if (event.environment === null || id === undefined) return;
    const environment: TrackedEnvironment = tracked.environments.get(event.environment) ?? {
      fence: tracked.erasedFence ?? 0,
      longestLeaseSeconds: 0,
      holder: undefined,
      open: new Map(),
    };
    tracked.environments.set(event.environment, environment);

    if (event.type === 'PublishRequested') {
      const { runBy, leaseSeconds } = event.data;
      environment.longestLeaseSeconds = Math.max(environment.longestLeaseSeconds, leaseSeconds);
      const timer = runBy === 'caller' ? { setBy: entry, seconds: leaseSeconds } : null;
      environment.open.set(id, {
        id,
        request: event.data,
        requested: entry,
        followsCurrentRules: followsCurrentRules(event),
        status: 'queued',
        timer,
      });
    }
    const deployment = environment.open.get(id);
    if (!deployment) return;
    const { runBy, leaseSeconds, startTimeoutSeconds = leaseSeconds } = deployment.request;
    switch (event.type) {
      case 'DeploymentClaimed':
        environment.fence = event.data.fence;
        environment.holder = deployment;
        deployment.status = runBy === 'caller' ? 'running' : 'claimed';
        if (runBy !== 'caller') deployment.timer = { setBy: entry, seconds: startTimeoutSeconds };
        return;
      case 'StartPostponed':
        deployment.timer = { setBy: entry, seconds: startTimeoutSeconds };
        return;
      case 'DeploymentStarted':
      case 'DeploymentHeartbeat':
        if (event.type === 'DeploymentStarted') deployment.status = 'running';
        deployment.timer = { setBy: entry, seconds: leaseSeconds };
        return;
      case 'DeploymentSucceeded':
      case 'DeploymentFailed':
      case 'DeploymentCancelled':
      case 'DeploymentSuperseded':
      case 'DeploymentAbandoned':
        environment.open.delete(id);
        if (environment.holder === deployment) environment.holder = undefined;
        return;
      case 'PublishRequested':
      case 'PublishRejected':
      case 'DeploymentQueued':
      case 'CancellationRequested':
      case 'ApprovalRequested':
      case 'ApprovalGiven':
      case 'ApprovalDeclined':
      case 'DeploymentApproved':
      case 'PolicyOverridden':
      case 'ActionDenied':
      case 'LateResultReported':
      case 'HoldReleased':
    }
  }
}
