import type { OnConflict, Outcome } from '../../contract/index.js';
import { count, duration } from '../../wording/index.js';
import { type Incident, type IncidentRequest, isRollback, type Run } from '../incident.js';

/** Choices to put in place of the requests' own. */
export interface WhatIf {
  readonly onConflict?: OnConflict;
  readonly leaseSeconds?: number;
  /** Applies to requests whose policy is `latest` or `cancel`. */
  readonly debounceSeconds?: number;
}

export function changesNothing({ onConflict, leaseSeconds, debounceSeconds }: WhatIf): boolean {
  return (onConflict ?? leaseSeconds ?? debounceSeconds) === undefined;
}

export function requestUnder(
  whatIf: WhatIf,
  request: IncidentRequest['request'],
): IncidentRequest['request'] {
  if (changesNothing(whatIf)) return request;
  const leaseSeconds = whatIf.leaseSeconds ?? request.leaseSeconds;
  // A rollback is an operator's answer to an incident, and not the traffic that a policy is chosen for.
  if (isRollback(request)) return { ...request, leaseSeconds };
  const onConflict = whatIf.onConflict ?? request.onConflict;
  const debounces = onConflict === 'latest' || onConflict === 'cancel';
  const debounceSeconds = debounces ? (whatIf.debounceSeconds ?? request.debounceSeconds) : undefined;
  return { ...request, onConflict, leaseSeconds, debounceSeconds };
}

/** What a request's holder does once it may deploy. Times count from its start. */
export interface Behaviour {
  /** Absent if it never reports. */
  readonly report?: { readonly afterMs: number; readonly outcome: Outcome };
  /** When its heartbeats stop for longer than the lease, if they do. */
  readonly silentAfterMs?: number;
}

/** Whether the input shows how the deploy goes when it is left to run. */
function ranItsCourse({ status, startedAt, endedAt, cancelRequestedAt }: Run): boolean {
  const cutShort = status === 'superseded' || (status === 'cancelled' && cancelRequestedAt !== undefined);
  return startedAt !== undefined && endedAt !== undefined && !cutShort;
}

export function behaviourOf({ observed }: IncidentRequest, leaseMs: number, incident: Incident): Behaviour {
  const { status, startedAt = NaN, endedAt, silentFrom, lateResult, stalls, workedIn } = observed;
  const twin = workedIn && incident.requests[workedIn - 1];
  if (twin) return behaviourOf(twin, leaseMs, incident);
  const stalledAt = stalls?.find(({ from, until }) => until - from >= leaseMs)?.from;
  const lastSign = stalledAt ?? silentFrom;
  const silentAfterMs = lastSign === undefined ? undefined : Math.max(0, lastSign - startedAt) || 0;
  if (!ranItsCourse(observed)) {
    const seenForMs = (endedAt ?? incident.recording?.until ?? NaN) - startedAt || 0;
    const afterMs = Math.max(incident.typicalMs, seenForMs);
    return { report: { afterMs, outcome: 'succeeded' }, silentAfterMs: stalledAt && silentAfterMs };
  }
  const afterMs = Math.max(0, (lateResult?.at ?? endedAt ?? NaN) - startedAt);
  if (status !== 'abandoned') {
    return { report: { afterMs, outcome: status as Outcome }, silentAfterMs };
  }
  return lateResult
    ? { report: { afterMs, outcome: lateResult.outcome }, silentAfterMs }
    : { silentAfterMs: silentAfterMs ?? afterMs };
}

/** What `behaviourOf` and the virtual clients had to assume for the runs that started. */
export function behaviourAssumptions(incident: Incident, runs: ReadonlyMap<number, Run>): string[] {
  const started = incident.requests.filter(({ number }) => runs.get(number)?.startedAt !== undefined);
  const unseen = started.filter(({ observed }) => !ranItsCourse(observed)).length;
  const redeemed = started.filter(({ observed }) => observed.workedIn).length;
  const asked = started.some(({ number }) => runs.get(number)?.cancelRequestedAt !== undefined);
  const hadApprovals = incident.requests.some(({ observed }) => observed.approval);
  const hadLocks = incident.requests.some(({ observed }) => observed.locks ?? observed.busyLock);
  return [
    'A deploy takes as long as it did, and heartbeats while it is alive. A rejected request is not sent again.',
    unseen > 0 &&
      `Not seen to finish in the input: ${count(unseen, 'deploy')}, assumed to succeed in ` +
        `${duration(incident.typicalMs)}, or in as long as it was seen running.`,
    redeemed > 0 &&
      `Failed only while overlapping a success of the same version: ${count(redeemed, 'deploy')}, ` +
        'assumed to succeed when run alone.',
    asked && 'A holder that is asked to stop does so at its next heartbeat.',
    hadApprovals && 'Approvers answer when they really did, and only the requests that they really answered.',
    hadLocks && "Locks are taken to be free, since other projects' use of them is not in an export.",
  ].filter((assumption) => assumption !== false);
}
