import { ERRORS } from '../contract/errors.js';
import type { AuditItem, Blocker, DeploymentOutcome, Explanation } from '../contract/index.js';
import { type EnvironmentEvent, type EventOf, isoTime } from '../domain/index.js';
import { type FreezeChange, withEnding } from './freezes.js';
import { type IncidentRequest, isRollback, type Run } from './incident.js';

/* What a request was told, and why. A replay and the server's `explain` differ only in where they find the facts. */

/** The deployment in a request's way, as it was then. With only its id, it had ended before the request came. */
export type BlockerThen = Pick<Blocker, 'deploymentId'> & Partial<Blocker>;

/** A request's run as it begins, from the events of its decision. Only a rejection names the deployment in its way. */
export function answerTo(
  { at, data: { deploymentId, rollbackTo, version } }: Pick<EventOf<'PublishRequested'>, 'at' | 'data'>,
  decision: readonly (EnvironmentEvent | AuditItem)[],
): { run: Run; blocker?: BlockerThen } {
  const rejection = decision.find((event) => event.type === 'PublishRejected')?.data;
  if (!rejection) {
    // A request can be queued and granted in one decision, as when it replaces a waiter.
    const isGranted = decision.some(
      ({ type, data }) => type === 'DeploymentClaimed' && data.deploymentId === deploymentId,
    );
    const overridden = decision.find((event) => event.type === 'PolicyOverridden')?.data.passed;
    return {
      run: isGranted
        ? { status: 'queued', answer: 201, overridden }
        : { status: 'queued', answer: 202, queuedAt: Date.parse(at), overridden },
    };
  }
  const { code, freeze, outdated, blockedBy, denial, lock } = rejection;
  const rollbackTarget = rollbackTo ? { id: rollbackTo, version: version ?? null } : undefined;
  const answer = ERRORS[code].status;
  return {
    run: {
      status: 'rejected',
      answer,
      reason: code,
      endedAt: Date.parse(at),
      freeze,
      outdated,
      denial,
      busyLock: lock,
      rollbackTarget,
    },
    blocker: blockedBy ?? outdated,
  };
}

/** A request that needs approval waits for that, whoever has the claim. */
export function waitsForHolder(
  { answer }: Run,
  decision: readonly (EnvironmentEvent | AuditItem)[],
): boolean {
  return answer === 202 && !decision.some(({ type }) => type === 'ApprovalRequested');
}

/** It counts back from the end of the lease, which readers get with any step of the clock already taken into account. */
export function lastHeardAt(
  { lastHeartbeatAt, expiresAt }: Partial<Blocker>,
  leaseSeconds?: number,
): number | undefined {
  if (!lastHeartbeatAt) return undefined;
  return expiresAt && leaseSeconds
    ? Date.parse(expiresAt) - 1000 * leaseSeconds
    : Date.parse(lastHeartbeatAt);
}

/** Whether a holder's last heartbeat was at most one and a half intervals old. Null if none was due from it. */
export function wasHeartbeating(
  heardAt: number | undefined,
  at: number,
  leaseSeconds: number,
): boolean | null {
  return heardAt === undefined ? null : at - heardAt <= leaseSeconds * 150;
}

export const timeOrNull = (at: number | undefined): string | null => (at === undefined ? null : isoTime(at));

/** What has happened since a request, as far as is known at `now`. */
interface Aftermath {
  readonly deployment: Explanation['deployment'];
  readonly blocker?: { readonly outcome: DeploymentOutcome; readonly leaseSeconds: number };
  readonly freezeChanges: readonly FreezeChange[];
  readonly now: number;
}

export function buildExplanation(
  asked: Pick<IncidentRequest, 'requestId' | 'at' | 'project' | 'environment' | 'request'> &
    Pick<Explanation, 'principal'>,
  run: Run,
  { deployment, blocker, freezeChanges, now }: Aftermath,
): Explanation {
  const { requestId, at, project, environment, request, principal } = asked;
  const { status, answer = 0, reason = '', queuedAt, endedAt, freeze, outdated = null } = run;
  const { status: statusThen, heardAt } = run.blocker ?? {};
  return {
    requestId,
    at: isoTime(at),
    project,
    environment,
    version: (run.rollbackTarget ?? request).version ?? null,
    actor: request.actor ?? null,
    principal,
    verified: request.verified,
    status: answer,
    code: status === 'rejected' ? reason : answer === 201 ? 'granted' : 'queued',
    deployment,
    blockedBy: blocker
      ? {
          ...blocker.outcome,
          statusThen: statusThen ?? blocker.outcome.status,
          lastHeartbeatAt: timeOrNull(heardAt),
          heartbeating: wasHeartbeating(heardAt, queuedAt ?? endedAt ?? at, blocker.leaseSeconds),
        }
      : null,
    outdated,
    freeze: freeze
      ? withEnding(freeze, { project, environment, isRollback: isRollback(request) }, freezeChanges, now)
      : null,
    policies: request.policies,
    promotedFrom: request.promotedFrom,
    denial: run.denial,
    overridden: run.overridden,
    approval: run.approval,
    busyLock: run.busyLock,
    locks: run.locks,
  };
}
