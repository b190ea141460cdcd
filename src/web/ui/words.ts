import type { Deployment, Environment } from '../../client/index.js';
import {
  duration,
  lateReport,
  sentence,
  whyEnded,
  whyUnapproved,
  whyUncertain,
  whyWaitingInDetail,
} from '../../wording/index.js';

/** An age to its largest unit, so that a list of ages stands still. */
export function age(ms: number): string {
  const unit = [86_400_000, 3_600_000, 60_000].find((size) => ms >= size);
  return unit ? `${duration(ms - (ms % unit))} ago` : 'just now';
}

const clock = { hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23' } as const;
const day = { month: 'short', day: 'numeric' } as const;
export const TIME_FORMATS = {
  minute: new Intl.DateTimeFormat('en', { ...day, year: 'numeric', ...clock, second: undefined }),
  second: new Intl.DateTimeFormat('en', { ...day, ...clock }),
  exact: new Intl.DateTimeFormat('en', { ...day, ...clock, fractionalSecondDigits: 3 }),
};
export const TIME_ZONE = TIME_FORMATS.second.resolvedOptions().timeZone;

/** With a whole commit hash cut short. */
export const shortVersion = (version: string): string => version.replace(/^([\da-f]{10})[\da-f]{30,}$/, '$1');

/** Its version, or for want of one its id. */
export function versionOf({ id, version }: Pick<Deployment, 'id' | 'version'>): string {
  return version ? shortVersion(version) : id;
}

/** What it deploys. */
export function subject(deployment: Pick<Deployment, 'id' | 'version' | 'kind' | 'rollbackTo'>): string {
  const { kind, rollbackTo } = deployment;
  const name = versionOf(deployment);
  if (rollbackTo) return `rollback to ${name}`;
  return kind === 'deploy' ? name : `${kind} ${name}`;
}

/** Whether `stoppedBy` names who released its claim or its hold, and not who cancelled it. */
export function wasReleased({ status, holdOnFailure, reason, stoppedBy }: Deployment): boolean {
  const mayHaveHeld = holdOnFailure && (status === 'failed' || status === 'cancelled');
  return status === 'abandoned' || Boolean(mayHaveHeld && stoppedBy && stoppedBy.reason !== reason);
}

/** Why a deployment ended as it did, unless it succeeded. */
export function cause(deployment: Deployment): string | null {
  const { status, reason, error, lateResult, stoppedBy } = deployment;
  if (status === 'failed') return error;
  const unapproved = whyUnapproved(deployment);
  if (unapproved) return sentence(unapproved);
  // Here `stoppedBy` is only the caller whose request made the server look.
  if (deployment.denial) return reason;
  if (status === 'cancelled')
    return stoppedBy && !wasReleased(deployment)
      ? `Cancelled by ${stoppedBy.principal}: ${stoppedBy.reason}`
      : (reason ?? error);
  if (status !== 'abandoned' && status !== 'superseded') return null;
  return reason === 'forced' && stoppedBy
    ? `Force-released by ${stoppedBy.principal}: “${stoppedBy.reason}”${lateReport(lateResult)}`
    : sentence(whyEnded(deployment));
}

export function waitingNote(deployment: Deployment): string | null {
  const why = whyWaitingInDetail(deployment);
  return why && sentence(why);
}

export function uncertaintyNote(environment: Environment): string | null {
  const why = whyUncertain(environment, 'a deployment');
  return why && sentence(why);
}
