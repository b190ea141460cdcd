import type { Deployment, DeploymentStatus, Freeze, WorkerAvailability } from '../client/index.js';
import type { Cell, Style } from './output.js';

/** `42s`, `3m 5s`, `2h 10m`, `4d 1h`. */
export function duration(ms: number): string {
  const total = Math.max(0, Math.round(ms / 1000));
  const [days, hours, minutes] = [total / 86_400, (total / 3600) % 24, (total / 60) % 60].map(Math.floor);
  if (days) return `${days}d ${hours}h`;
  if (hours) return `${hours}h ${minutes}m`;
  return minutes ? `${minutes}m ${total % 60}s` : `${total}s`;
}

export function ago(time: string, now = Date.now()): string {
  return `${duration(now - Date.parse(time))} ago`;
}

/** To the second, and still a time that `--since` and `--at` take. */
export function shortTime(time: string): string {
  return time.replace(/\.\d+Z$/, 'Z');
}

export function place({
  project,
  environment,
}: {
  project: string | null;
  environment: string | null;
}): string {
  return environment === null ? (project ?? '-') : `${project} (${environment})`;
}

export function who({ actor, principal }: Pick<Deployment, 'actor' | 'principal'>): string {
  return actor ?? principal;
}

/** `version 1.4`, `the rollback to 1.3`, or for want of a version the id. */
export function what({ id, version, kind, rollbackTo }: Deployment): string {
  if (rollbackTo) return `the rollback to ${version ?? rollbackTo}`;
  if (kind !== 'deploy') return `the ${kind} ${version ?? id}`;
  return version ? `version ${version}` : `deployment ${id}`;
}

export function runTime({ startedAt, endedAt }: Deployment): string | null {
  return startedAt && duration((endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(startedAt));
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

const ABANDONED_BECAUSE: Record<string, string> = {
  silent: 'its holder went silent',
  never_started: 'no orchestrator started it',
  forced: 'it was force-released',
};

export const WORKER_STATES: Record<WorkerAvailability, string> = {
  ready: 'a worker is ready',
  busy: 'every worker is busy',
  none: 'no worker is connected',
};

function reasonForWaiting({ status, waitingFor, notBefore, workers }: Deployment): string {
  const trouble = workers === 'busy' || workers === 'none' ? ` (${WORKER_STATES[workers]})` : '';
  if (status === 'claimed') return `waiting for an orchestrator${trouble}`;
  const reasons = {
    turn: 'waiting for its turn',
    debounce: `not before ${shortTime(notBefore ?? '')}`,
    freeze: 'waiting for a freeze to end',
    approval: 'waiting for approval',
    lock: 'waiting for a lock',
    worker: 'waiting for a worker',
  };
  return reasons[waitingFor ?? 'turn'] + trouble;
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
    case 'abandoned': {
      const late = deployment.lateResult ? `, and later reported "${deployment.lateResult}"` : '';
      return `${ABANDONED_BECAUSE[reason ?? ''] ?? reason}${late}`;
    }
    default:
      return reason ?? error;
  }
}

/** `shop (production): version 1.4 succeeded after 12s: https://shop.example.com` */
export function summary(deployment: Deployment): string {
  return `${place(deployment)}: ${outcome(deployment)}`;
}

export function cameTooLate(deployment: Deployment): string {
  return `Too late, so nothing was changed. ${summary(deployment)}`;
}

export function outcome(deployment: Deployment): string {
  const { status, endedAt } = deployment;
  const verb = !endedAt ? 'is ' : status === 'succeeded' || status === 'failed' ? '' : 'was ';
  const took = endedAt && runTime(deployment);
  const detail = note(deployment);
  // A failure is a warning in itself, but "cancelled" sounds as if nothing had happened.
  const interrupted =
    took && (status === 'cancelled' || status === 'abandoned') && deployment.kind !== 'task';
  const warning = interrupted ? ' (it may have changed what is live)' : '';
  return `${what(deployment)} ${verb}${status}${took ? ` after ${took}` : ''}${detail ? `: ${detail}` : ''}${warning}`;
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
