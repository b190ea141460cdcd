import type { Deployment, Environment, UncertaintyCause, WaitingFor } from '../../client/index.js';
import { duration } from '../../wording/index.js';

const DAY_MS = 86_400_000;

/** A span for a counter that ticks each second. */
export function span(ms: number): string {
  if (ms >= 2 * DAY_MS) return `${Math.floor(ms / DAY_MS)} days`;
  return ms < 1000 ? '0 s' : duration(Math.floor(ms / 1000) * 1000);
}

/** As `span`, to its largest unit, so that a list of ages stands still. */
export function age(ms: number): string {
  if (ms < 60_000) return 'just now';
  const unit = ms < 3_600_000 ? 60_000 : 3_600_000;
  return `${span(ms - (ms % unit))} ago`;
}

const clock = { hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23' } as const;
const day = { month: 'short', day: 'numeric' } as const;
export const TIME_FORMATS = {
  minute: new Intl.DateTimeFormat('en', { ...day, year: 'numeric', ...clock, second: undefined }),
  second: new Intl.DateTimeFormat('en', { ...day, ...clock }),
  exact: new Intl.DateTimeFormat('en', { ...day, ...clock, fractionalSecondDigits: 3 }),
};
export const TIME_ZONE = TIME_FORMATS.second.resolvedOptions().timeZone;

export const who = ({ actor, principal }: { actor: string | null; principal: string }): string =>
  actor || principal;

/** With a whole commit hash cut short. */
export const shortVersion = (version: string): string => version.replace(/^([\da-f]{10})[\da-f]{30,}$/, '$1');

/** Its version, or for want of one its id. */
export function versionOf({ id, version }: Pick<Deployment, 'id' | 'version'>): string {
  return version ? shortVersion(version) : id;
}

/** What it deploys. */
export function subject(deployment: Deployment): string {
  const { kind, rollbackTo } = deployment;
  const name = versionOf(deployment);
  if (rollbackTo) return `rollback to ${name}`;
  return kind === 'deploy' ? name : `${kind} ${name}`;
}

const REASONS: Record<string, string> = {
  silent: 'Its holder went silent for a whole lease.',
  never_started: 'No worker started it.',
  forced: 'It was force-released.',
  replaced: 'A newer request replaced it.',
  outdated: 'It was outdated: a newer pipeline or a rollback came first.',
};

/** Why a deployment ended as it did, unless it succeeded. */
export function cause({ status, reason, error, lateResult, stoppedBy }: Deployment): string | null {
  if (status === 'failed') return error;
  if (status === 'cancelled')
    return stoppedBy ? `Cancelled by ${stoppedBy.principal}: ${stoppedBy.reason}` : (reason ?? error);
  if (status !== 'abandoned' && status !== 'superseded') return null;
  const why =
    reason === 'forced' && stoppedBy
      ? `Force-released by ${stoppedBy.principal}: “${stoppedBy.reason}”`
      : (REASONS[reason ?? ''] ?? reason);
  const late = lateResult === 'cancelled' ? 'stopped' : lateResult;
  return `${why}${late ? ` It later reported that it had ${late}.` : ''}`;
}

const WAITS: Record<WaitingFor, string> = {
  turn: 'Waiting for its turn.',
  debounce: 'Waiting in case a newer request comes.',
  freeze: 'Waiting for a freeze, a hold or a pause to end.',
  approval: 'Waiting for an approval.',
  lock: 'Waiting for a lock.',
  worker: 'Waiting for a worker.',
};

export function whyWaiting({ waitingFor, workers }: Deployment): string | null {
  if (waitingFor === 'worker' && workers === 'busy')
    return 'Waiting for a worker that is busy with other deploys.';
  return waitingFor && WAITS[waitingFor];
}

const UNCERTAINTIES: Record<UncertaintyCause, string> = {
  failed: 'An attempt failed, and may have changed the target.',
  cancelled: 'An attempt was cancelled as it ran, and may have changed the target.',
  abandoned: 'An attempt was abandoned as it ran, and may have changed the target.',
  late_result: 'An attempt reported its result after losing its claim, and may have changed the target.',
  recovery: 'The store may have lost history, so a later deploy may be missing here.',
};

export function whyUncertain({ liveUncertainBecause }: Environment): string | null {
  return liveUncertainBecause && UNCERTAINTIES[liveUncertainBecause];
}
