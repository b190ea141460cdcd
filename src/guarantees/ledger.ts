import type { DeploymentStatus, Kind } from '../contract/index.js';
import type { AnyEvent, EventOf } from '../domain/index.js';
import type { LogEntry } from './checker.js';

/*
 * The checkers' own bookkeeping. It takes only types from the domain, so that it cannot inherit its bugs, and it
 * forgets a deployment as soon as that ends, so that it does not grow with the log.
 */

export interface OpenDeployment {
  readonly id: string;
  readonly request: EventOf<'PublishRequested'>['data'];
  readonly followsCurrentRules: boolean;
  status: 'queued' | 'claimed' | 'running';
  /** The event that set its present deadline, and how long after it that falls. Null while it has none. */
  timer: { readonly setBy: LogEntry; readonly seconds: number } | null;
}

export interface Place {
  fence: number;
  longestLeaseSeconds: number;
  holder: OpenDeployment | undefined;
  readonly open: Map<string, OpenDeployment>;
}

export interface StreamTail {
  last: LogEntry;
  readonly places: Map<string, Place>;
}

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

export class Ledger {
  readonly streams = new Map<string, StreamTail>();

  previous({ stream }: LogEntry): LogEntry | undefined {
    return this.streams.get(stream)?.last;
  }

  place({ stream, event }: LogEntry): Place | undefined {
    return this.streams.get(stream)?.places.get(event.environment ?? '');
  }

  places(): Place[] {
    return [...this.streams.values()].flatMap(({ places }) => [...places.values()]);
  }

  /** The waiter or holder that an event is about. */
  subject(entry: LogEntry): OpenDeployment | undefined {
    return this.place(entry)?.open.get(subjectOf(entry.event) ?? '');
  }

  /** The deployment that may act on its target from this event on. */
  starting(entry: LogEntry): OpenDeployment | undefined {
    const { type, data } = entry.event;
    const starts = type === 'DeploymentStarted' || (type === 'DeploymentClaimed' && data.runBy === 'caller');
    return starts ? this.subject(entry) : undefined;
  }

  record(entry: LogEntry): void {
    const tail = this.streams.get(entry.stream) ?? { last: entry, places: new Map<string, Place>() };
    tail.last = entry;
    this.streams.set(entry.stream, tail);
    const { event } = entry;
    const id = subjectOf(event);
    if (event.environment === null || id === undefined) return;
    const place: Place = tail.places.get(event.environment) ?? {
      fence: 0,
      longestLeaseSeconds: 0,
      holder: undefined,
      open: new Map(),
    };
    tail.places.set(event.environment, place);

    if (event.type === 'PublishRequested') {
      const { runBy, leaseSeconds } = event.data;
      place.longestLeaseSeconds = Math.max(place.longestLeaseSeconds, leaseSeconds);
      const timer = runBy === 'caller' ? { setBy: entry, seconds: leaseSeconds } : null;
      place.open.set(id, {
        id,
        request: event.data,
        followsCurrentRules: followsCurrentRules(event),
        status: 'queued',
        timer,
      });
    }
    const deployment = place.open.get(id);
    if (!deployment) return;
    const { runBy, leaseSeconds, startTimeoutSeconds = leaseSeconds } = deployment.request;
    if (event.type === 'DeploymentClaimed') {
      place.fence = event.data.fence;
      place.holder = deployment;
      deployment.status = runBy === 'caller' ? 'running' : 'claimed';
      if (runBy !== 'caller') deployment.timer = { setBy: entry, seconds: startTimeoutSeconds };
    } else if (event.type === 'StartPostponed') {
      deployment.timer = { setBy: entry, seconds: startTimeoutSeconds };
    } else if (event.type === 'DeploymentStarted' || event.type === 'DeploymentHeartbeat') {
      if (event.type === 'DeploymentStarted') deployment.status = 'running';
      deployment.timer = { setBy: entry, seconds: leaseSeconds };
    } else if (ENDINGS[event.type]) {
      place.open.delete(id);
      if (place.holder === deployment) place.holder = undefined;
    }
  }
}
