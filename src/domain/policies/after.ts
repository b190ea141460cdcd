import type { Policy } from '../../contract/index.js';
import type { Conditions } from '../conditions.js';
import { shifted } from '../steady-time.js';
import { isoTime } from '../time.js';
import { findSuccess, isLeftBehind, mayHaveForgotten, type VersionHistory } from '../versions.js';
import type { Applicant } from './applicant.js';

export type Clock = Pick<Conditions, 'now' | 'clockShiftMs'>;
type After = NonNullable<Policy['after']>;

const subjectOf = ({ version }: Applicant): string =>
  version === null ? 'This deployment' : `Version ${version}`;

function notSucceeded(applicant: Applicant, environment: string): string {
  return applicant.version === null
    ? `Name a version that has succeeded in ${environment}, or promote what is live there with "from".`
    : `${subjectOf(applicant)} has not succeeded in ${environment}. Deploy it there first.`;
}

function rolledBack(applicant: Applicant, environment: string): string {
  return `${subjectOf(applicant)} was rolled back in ${environment}. It must succeed there again first.`;
}

/** What an `after` rule has against an applicant, if anything. `versions` are those of the environment that it names. */
export function whyNotAfter(
  after: After,
  applicant: Applicant,
  versions: VersionHistory,
  clock: Clock,
): string | undefined {
  const { environment, soakSeconds = 0 } = after;
  const { version, status, internal } = applicant;
  const success = internal.priorSuccesses?.find((each) => each.environment === environment);
  if (!success)
    return status
      ? whyNotEarlierWaiter(after, applicant, versions, clock)
      : notSucceeded(applicant, environment);
  if (isLeftBehind(versions, { id: success.deploymentId, version }, success.fence))
    return rolledBack(applicant, environment);
  const subject = subjectOf(applicant);
  if (success.hasOtherMetadata)
    return `${subject} succeeded in ${environment} with other metadata. Leave the metadata out, and it is copied.`;
  const soakedAt = shifted(success.succeededAt, success.clockShiftMs, clock) + 1000 * soakSeconds;
  return soakSeconds > 0 && clock.now < soakedAt
    ? `${subject} succeeded in ${environment} less than ${soakSeconds} s ago. Ask again at ${isoTime(soakedAt)}.`
    : undefined;
}

/** A waiter from before the rule has recorded no success, so it is judged by what the state remembers. */
function whyNotEarlierWaiter(
  { environment, soakSeconds = 0 }: After,
  applicant: Applicant,
  versions: VersionHistory,
  { now, clockShiftMs = 0 }: Clock,
): string | undefined {
  const { id, version, promotedFrom, internal } = applicant;
  const askAgain = (doubt: string): string =>
    `It was requested before this rule applied to it, and ${doubt}. Ask again.`;
  const success = findSuccess(versions, { id: promotedFrom?.deploymentId ?? id, version });
  if (!success)
    return mayHaveForgotten(versions)
      ? askAgain(`is not among the latest versions that succeeded in ${environment}`)
      : notSucceeded(applicant, environment);
  if (success.isLeftBehind) return rolledBack(applicant, environment);
  if (success.metadataChecksum !== internal.metadataChecksum)
    return askAgain(`does not have the metadata that it had in ${environment}`);
  // Only the newest success has its time kept, and no other is later.
  const soakedAt = (versions.lastSucceededAt ?? Infinity) + clockShiftMs + 1000 * soakSeconds;
  return soakSeconds > 0 && now < soakedAt
    ? askAgain(`may have succeeded in ${environment} less than ${soakSeconds} s ago`)
    : undefined;
}
