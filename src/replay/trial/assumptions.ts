import type { NamedPolicy, PolicyTrial } from '../../contract/index.js';
import type { DeploymentState } from '../../domain/index.js';
import { count, duration } from '../../wording/index.js';
import type { TrialInput } from './input.js';

const namesTeam = (list: readonly string[] = []): boolean => list.some((entry) => entry.startsWith('team:'));

/** What a trial could not know, as far as it bears on these policies and requests. */
export function trialAssumptions(
  { policies, deployments, hasEarlier, isNarrowed, teamsOf }: TrialInput,
  tried: readonly DeploymentState[],
  totals: PolicyTrial['totals'],
): string[] {
  const any = (test: (policy: NamedPolicy) => unknown): boolean => policies.some(test);
  const hasLocks = any(({ locks }) => locks);
  const teamless = tried.filter(({ teams }) => !teams).length;
  const unknownWorkers = tried.filter(
    ({ internal: { startedBy } }) => startedBy && !teamsOf(startedBy),
  ).length;
  return [
    'Each request is judged against history as it really went, and is not sent again after a refusal. Requests that were refused at the time are left out.',
    totals.approval > 0 &&
      `No one can know how long an approval would have taken, or whether it would have been given. It is taken to come at once.${realApprovals(tried)}`,
    totals.hold > 0 &&
      'No one can know how long a hold would have lasted, so the requests that it would have kept back are not counted.',
    hasLocks &&
      'A deployment keeps its locks for as long as it really had its claim, and one that waits for a lock does not give up.',
    hasLocks &&
      isNarrowed &&
      'Deployments outside the projects and environments that were tried may have had the same locks. They are not counted.',
    teamless > 0 &&
      any(({ deployers, workers }) => namesTeam(deployers) || namesTeam(workers)) &&
      `The callers of ${count(teamless, 'request')} had no team at the time, so no "team:" entry matches them. The other rules are tried on them too, as if they had had the team.`,
    unknownWorkers > 0 &&
      any(({ workers }) => namesTeam(workers)) &&
      `The teams of the workers that started ${count(unknownWorkers, 'deployment')} are not known. They are taken to be allowed.`,
    hasEarlier &&
      any(({ after, approvals, requireSequence }) => after ?? approvals ?? requireSequence) &&
      `Deployments from before ${deployments[0]?.requestedAt} were not read. A version that last succeeded before then counts as one that never did.`,
  ].filter((assumption) => typeof assumption === 'string');
}

function realApprovals(tried: readonly DeploymentState[]): string {
  const waits = tried.flatMap(({ approval, requestedAt }) => {
    const last = approval?.state === 'approved' && approval.approvedBy.at(-1);
    return last ? Math.max(0, Date.parse(last.at) - Date.parse(requestedAt)) : [];
  });
  const median = waits.sort((left, right) => left - right)[Math.floor(waits.length / 2)];
  if (median === undefined) return '';
  return ` For the ${count(waits.length, 'request')} that really got approval, the median wait was ${duration(median)}.`;
}
