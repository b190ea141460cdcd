import type { Policy, PolicyDenial, PolicyRule } from '../../contract/index.js';
import type { Conditions } from '../conditions.js';
import { covers } from '../patterns.js';
import { shifted } from '../steady-time.js';
import { isoTime } from '../time.js';
import { isLeftBehind } from '../versions.js';
import {
  type Applicant,
  type EnvironmentLookup,
  isPlainRollback,
  whyRollbackCountsAsDeploy,
} from './applicant.js';
import { isListed, listed } from './lists.js';

type Clock = Pick<Conditions, 'now' | 'clockShiftMs'>;

/** A denial as a caller reads it. */
export function denialText({ policy, rule, detail }: PolicyDenial): string {
  return `The rule "${rule}" of the policy "${policy}" stops this. ${detail}`;
}

function denial({ name, description }: Policy, rule: PolicyRule, detail: string): PolicyDenial {
  return { policy: name, rule, detail: description ? `${detail} The policy says: ${description}` : detail };
}

/** Each gives what is wrong and what to do next, or nothing if the applicant meets the rule. */
type Check = (
  policy: Policy,
  applicant: Applicant,
  environmentOf: EnvironmentLookup,
  clock: Clock,
) => string | undefined;

const checkName: Check = ({ onlyEnvironments }, { environment }) =>
  onlyEnvironments && !covers(onlyEnvironments, environment)
    ? `There is no environment "${environment}". Use one of: ${listed(onlyEnvironments)}.`
    : undefined;

const checkDeployer: Check = ({ deployers }, { principal, teams }) =>
  deployers && !isListed(deployers, [principal], teams)
    ? `"${principal}" may not ask for this. Have one of these ask: ${listed(deployers)}.`
    : undefined;

const checkCaller: Check = ({ workers }, { principal, teams, runBy }) =>
  workers && runBy === 'caller' && !isListed(workers, [principal], teams)
    ? `"${principal}" may not run it. Use runBy "orchestrator" (shiplock publish), so that one of these does: ${listed(workers)}.`
    : undefined;

const checkSequence: Check = ({ requireSequence }, { sequence, rollbackTo }) => {
  if (!requireSequence || sequence !== null) return undefined;
  return rollbackTo
    ? 'A deploy needs a sequence here, so publish the version from a pipeline instead.'
    : "A deploy needs a sequence here. Send the pipeline's number as the sequence.";
};

const checkAfter: Check = ({ after }, applicant, environmentOf, clock) => {
  if (!after || after.environment === applicant.environment) return undefined;
  const { environment, soakSeconds = 0 } = after;
  const { version, status, internal } = applicant;
  const subject = version === null ? 'This deployment' : `Version ${version}`;
  const success = internal.priorSuccesses?.find((each) => each.environment === environment);
  if (!success) {
    if (status) return `It was not checked against ${environment} when it was requested. Ask again.`;
    return version === null
      ? `Name a version that has succeeded in ${environment}, or promote what is live there with "from".`
      : `${subject} has not succeeded in ${environment}. Deploy it there first.`;
  }
  if (isLeftBehind(environmentOf(environment).versions, { id: success.deploymentId, version }, success.fence))
    return `${subject} was rolled back in ${environment}. It must succeed there again first.`;
  if (success.hasOtherMetadata)
    return `${subject} succeeded in ${environment} with other metadata. Leave the metadata out, and it is copied.`;
  const soakedAt = shifted(success.succeededAt, success.clockShiftMs, clock) + 1000 * soakSeconds;
  return soakSeconds > 0 && clock.now < soakedAt
    ? `${subject} succeeded in ${environment} less than ${soakSeconds} s ago. Ask again at ${isoTime(soakedAt)}.`
    : undefined;
};

/** In the order in which a caller is told of them. */
const RULES: readonly { rule: PolicyRule; check: Check; isForDeploys?: true }[] = [
  { rule: 'onlyEnvironments', check: checkName },
  { rule: 'deployers', check: checkDeployer },
  { rule: 'workers', check: checkCaller },
  { rule: 'requireSequence', check: checkSequence, isForDeploys: true },
  { rule: 'after', check: checkAfter, isForDeploys: true },
];

/** Every rule but `approvals` that the applicant does not meet, whether or not it has an override. */
export function findDenials(
  applicant: Applicant,
  policies: readonly Policy[],
  environmentOf: EnvironmentLookup,
  clock: Clock,
): PolicyDenial[] {
  const denials: PolicyDenial[] = [];
  if (policies.length === 0) return denials;
  const environment = environmentOf(applicant.environment);
  const isDeploy = applicant.kind === 'deploy' && !isPlainRollback(applicant, environment);
  for (const { rule, check, isForDeploys } of RULES) {
    if (isForDeploys && !isDeploy) continue;
    for (const policy of policies) {
      const detail = check(policy, applicant, environmentOf, clock);
      if (!detail) continue;
      const cause = isForDeploys && whyRollbackCountsAsDeploy(applicant, environment);
      const preface = cause ? `This rollback counts as a deploy, since ${cause}. ` : '';
      denials.push(denial(policy, rule, preface + detail));
    }
  }
  return denials;
}

/** Why a principal may not `start` a deployment. An override is the requester's, and admits no other worker. */
export function findWorkerDenial(
  policies: readonly Policy[],
  principal: string,
  teams: readonly string[] | undefined,
): PolicyDenial | undefined {
  const policy = policies.find(({ workers }) => workers && !isListed(workers, [principal], teams));
  const detail = `"${principal}" may not run it. Leave it to one of these: ${listed(policy?.workers ?? [])}.`;
  return policy && denial(policy, 'workers', detail);
}
