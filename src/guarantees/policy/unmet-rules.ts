import type { EventData, PolicyRule } from '../../contract/index.js';
import { fits } from '../fits.js';
import type { OpenDeployment } from '../log-state.js';
import type { StoredPolicy } from './policy-history.js';
import { metadataChecksum, type TargetHistory, versionKey } from './target-history.js';

type Request = OpenDeployment['request'];
export type Approver = EventData<'ApprovalGiven'>;

/** A request, and all that the rules of a policy may look at. */
export interface Candidate {
  readonly request: Request;
  readonly principal: string;
  readonly environment: string;
  readonly approvers: readonly Approver[];
  /** In steady time. */
  readonly now: number;
  /** Gives any environment of the project. */
  readonly target: (environment: string) => TargetHistory;
}

/** Whether a policy's list of patterns and teams lets someone in. No list lets everyone in. */
export function admits(
  list: readonly string[] | undefined,
  names: readonly string[],
  teams: readonly string[] = [],
): boolean {
  const isAdmittedBy = (entry: string): boolean => {
    const team = /^team:(.*)/s.exec(entry)?.[1];
    return (team === undefined ? names : teams).some((name) => fits(team ?? entry, name));
  };
  return list?.some(isAdmittedBy) ?? true;
}

export function namesOf({ person, aliases = [] }: Approver): string[] {
  return [person, ...aliases];
}

/** The first rule of any of the policies that a request does not meet, whether or not it has an override. */
export function firstUnmetRule(policies: readonly StoredPolicy[], candidate: Candidate): string | undefined {
  if (policies.length === 0) return undefined;
  const { request, principal, environment, approvers } = candidate;
  const isExempt = onlyRestores(candidate);
  const isDeploy = request.kind === 'deploy' && !isExempt;
  for (const policy of policies) {
    const { onlyEnvironments, deployers, workers, requireSequence, after, approvals } = policy;
    const met: Record<PolicyRule, boolean> = {
      onlyEnvironments: onlyEnvironments?.some((pattern) => fits(pattern, environment)) ?? true,
      deployers: admits(deployers, [principal], request.teams),
      workers: request.runBy !== 'caller' || admits(workers, [principal], request.teams),
      requireSequence: !isDeploy || !requireSequence || request.sequence !== undefined,
      after: !isDeploy || !after || after.environment === environment || hasPassed(after, candidate),
      approvals:
        isExempt ||
        approvers.filter((approver) => admits(approvals?.from, namesOf(approver), approver.teams)).length >=
          (approvals?.count ?? 0),
    };
    const [rule] = Object.entries(met).find(([, isMet]) => !isMet) ?? [];
    if (rule) return `the rule "${rule}" of the policy "${policy.name}"`;
  }
  return undefined;
}

/** A rollback with its target's metadata, to a target that no rollback has left behind and no destroy has followed. */
function onlyRestores({ request, environment, target }: Candidate): boolean {
  if (!request.rollbackTo) return false;
  const history = target(environment);
  const successes = history.successesOf(versionKey(request));
  if (successes.at(-1)?.isLeftBehind) return false;
  const { targetFence = 0, hasOtherMetadata } = request;
  if (targetFence <= history.forgottenUpTo)
    return !hasOtherMetadata && targetFence >= history.destroyedAtFence;
  const checksum = metadataChecksum(request);
  return successes.some(({ metadata, fence }) => metadata === checksum && fence > history.destroyedAtFence);
}

function hasPassed(
  { environment, soakSeconds = 0 }: NonNullable<StoredPolicy['after']>,
  { request, now, target }: Candidate,
): boolean {
  const history = target(environment);
  const promoted = history.find(request.promotedFrom?.deploymentId);
  const successes = history.successesOf(promoted?.version ?? versionKey(request));
  if (successes.at(-1)?.isLeftBehind) return false;
  const recorded = request.priorSuccesses?.find((success) => success.environment === environment);
  if (recorded && recorded.fence <= history.forgottenUpTo) return !recorded.hasOtherMetadata;
  const checksum = metadataChecksum(request);
  // Two replicas' clocks differ a little, so with no soak the times are not compared.
  const hasSoaked = (at: number): boolean => soakSeconds === 0 || now - at >= 1000 * soakSeconds;
  return successes.some(({ metadata, at }) => metadata === checksum && hasSoaked(at));
}

/** What is wrong with a promotion, if it is one. */
export function wrongPromotion({ request, target }: Candidate): string | undefined {
  const { from, promotedFrom, version } = request;
  if (from === undefined) return undefined;
  const { live } = target(from);
  if (!live || live.id !== promotedFrom?.deploymentId) return `what was not certainly live in ${from}`;
  const isSameVersion =
    version === undefined ? live.version.startsWith('id ') : live.version === versionKey(request);
  return isSameVersion && live.metadata === metadataChecksum(request)
    ? undefined
    : `another version or other metadata than ${live.id} had in ${from}`;
}
