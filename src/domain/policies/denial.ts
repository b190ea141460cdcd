import type { Policy, PolicyDenial, PolicyRule } from '../../contract/index.js';
import { covers } from '../patterns.js';
import { type Clock, whyNotAfter } from './after.js';
import {
  type Applicant,
  type EnvironmentLookup,
  isPlainRollback,
  whyRollbackCountsAsDeploy,
} from './applicant.js';
import { isListed, listed } from './lists.js';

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

const checkAfter: Check = ({ after }, applicant, environmentOf, clock) =>
  after && after.environment !== applicant.environment
    ? whyNotAfter(after, applicant, environmentOf(after.environment).versions, clock)
    : undefined;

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
