import type { AuditItem, Deployment, DeploymentStatus, Freeze } from '../client/index.js';
import {
  elapsed,
  statusPhrase,
  WAITS,
  whyEnded,
  whyUnapproved,
  whyWaitingInDetail,
  WORKER_STATES,
} from '../wording/index.js';
import type { Cell, Style } from './output.js';

export function ago(time: string, now = Date.now()): string {
  return `${elapsed(now - Date.parse(time))} ago`;
}

/** To the second, and still a time that `--since` and `--at` take. */
export function shortTime(time: string): string {
  return time.replace(/\.\d+Z$/, 'Z');
}

export function place({ project, environment }: Pick<AuditItem, 'project' | 'environment'>): string {
  return environment === null ? (project ?? '-') : `${project} (${environment})`;
}

/** `version 1.4`, `the rollback to 1.3`, or for want of a version the id. */
export function what({
  id,
  version,
  kind,
  rollbackTo,
}: Pick<Deployment, 'id' | 'version' | 'kind' | 'rollbackTo'>): string {
  if (rollbackTo) return `the rollback to ${version ?? rollbackTo}`;
  if (kind !== 'deploy') return `the ${kind} ${version ?? id}`;
  return version ? `version ${version}` : `deployment ${id}`;
}

export function whatWithFence(deployment: Deployment): string {
  const id = deployment.version ? `id ${deployment.id}, ` : '';
  return `${what(deployment)} (${id}fence ${deployment.fence})`;
}

export function runTime({ startedAt, endedAt }: Deployment): string | null {
  return startedAt && elapsed((endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(startedAt));
}

export const STATUS_STYLES: Record<DeploymentStatus, Style> = {
  queued: 'yellow',
  claimed: 'cyan',
  running: 'cyan',
  succeeded: 'green',
  failed: 'red',
  abandoned: 'red',
  cancelled: 'dim',
  superseded: 'dim',
};

export function statusCell({ status }: Deployment): Cell {
  return { text: status, style: STATUS_STYLES[status] };
}

function reasonForWaiting(deployment: Deployment): string {
  const { waitingFor, notBefore, workers } = deployment;
  if (waitingFor === 'lock' || waitingFor === 'approval') return whyWaitingInDetail(deployment)!;
  const trouble = workers === 'busy' || workers === 'none' ? ` (${WORKER_STATES[workers]})` : '';
  const until = waitingFor === 'debounce' && notBefore ? `, until ${shortTime(notBefore)}` : '';
  return WAITS[waitingFor ?? 'turn'] + until + trouble;
}

/** The one thing to know besides its status. */
export function note(deployment: Deployment): string | null {
  const { status, reason, error, supersededBy } = deployment;
  switch (status) {
    case 'queued':
    case 'claimed':
      return reasonForWaiting(deployment);
    case 'running':
      return deployment.cancelRequested ? `asked to stop: ${reason}` : deployment.progress;
    case 'succeeded':
      return deployment.url;
    case 'superseded':
      return `${reason} by ${supersededBy}`;
    case 'abandoned':
      return whyEnded(deployment);
    case 'failed':
      return reason ?? error;
    case 'cancelled':
      return whyUnapproved(deployment) ?? reason ?? error;
  }
}

/** `shop (production): version 1.4 succeeded after 12 s: https://shop.example.com` */
export function summary(deployment: Deployment): string {
  return `${place(deployment)}: ${outcome(deployment)}`;
}

export function cameTooLate(deployment: Deployment): string {
  return `Too late, so nothing was changed. ${summary(deployment)}`;
}

export function outcome(deployment: Deployment): string {
  const { status, endedAt } = deployment;
  const took = endedAt && runTime(deployment);
  const detail = note(deployment);
  // A failure is a warning in itself, but "cancelled" sounds as if nothing had happened.
  const interrupted =
    took && (status === 'cancelled' || status === 'abandoned') && deployment.kind !== 'task';
  const warning = interrupted ? ' (it may have changed what is live)' : '';
  return `${what(deployment)} ${statusPhrase(deployment)}${took ? ` after ${took}` : ''}${detail ? `: ${detail}` : ''}${warning}`;
}

export function freezePeriod({ from, until, weekly, allowRollbacks }: Freeze): string {
  const exception = allowRollbacks ? ', except for rollbacks' : '';
  if (weekly) return `weekly ${weekly.from} to ${weekly.until} ${zoneName(weekly.timeZone)}${exception}`;
  const end = `until ${until ? shortTime(until) : 'lifted'}${exception}`;
  return from ? `from ${shortTime(from)} ${end}` : end;
}

/** A freeze that release 0.1 stored may have an abbreviation, which need not mean the zone that its author meant. */
function zoneName(timeZone: string): string {
  if (timeZone.includes('/')) return timeZone;
  const readAs = new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
  return readAs.includes('/') ? `${timeZone} (read as ${readAs})` : timeZone;
}
