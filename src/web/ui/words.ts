import type { Deployment } from '../../client/index.js';
import { duration } from '../../history/wording.js';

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
  minute: new Intl.DateTimeFormat('en', { ...day, ...clock, second: undefined }),
  second: new Intl.DateTimeFormat('en', { ...day, ...clock }),
  exact: new Intl.DateTimeFormat('en', { ...day, ...clock, fractionalSecondDigits: 3 }),
};
export const TIME_ZONE = TIME_FORMATS.second.resolvedOptions().timeZone;

export const who = ({ actor, principal }: { actor: string | null; principal: string }): string =>
  actor || principal;

/** Its version, with a whole commit hash cut short, or for want of one its id. */
export function versionOf({ id, version }: Deployment): string {
  return version?.replace(/^([\da-f]{10})[\da-f]{30,}$/, '$1') || id;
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
  never_started: 'No orchestrator started it.',
  forced: 'It was force-released.',
  replaced: 'A newer request replaced it.',
  outdated: 'A newer sequence came first.',
};

/** Why a deployment ended as it did, unless it succeeded. */
export function cause({ status, reason, error, lateResult }: Deployment): string | null {
  if (status === 'failed') return error;
  if (status === 'cancelled') return reason ?? error;
  if (status !== 'abandoned' && status !== 'superseded') return null;
  return `${REASONS[reason ?? ''] ?? reason}${lateResult ? ` It later reported that it had ${lateResult}.` : ''}`;
}
