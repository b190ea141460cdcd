import type { ApprovalNeed, Policy, PublishRequest } from '../../contract/index.js';
import type { DeploymentState } from '../deployment.js';
import type { EnvironmentForRules } from '../environment.js';
import { isLeftBehind } from '../versions.js';

/** A new request or a waiter, as far as the rules of a grant look at it. */
export interface Applicant extends Pick<
  DeploymentState,
  | 'id'
  | 'project'
  | 'environment'
  | 'kind'
  | 'runBy'
  | 'onConflict'
  | 'principal'
  | 'teams'
  | 'version'
  | 'sequence'
  | 'counter'
  | 'override'
  | 'rollbackTo'
  | 'approval'
  | 'promotedFrom'
> {
  /** Absent from a new request. */
  readonly status?: DeploymentState['status'];
  readonly internal: Pick<
    DeploymentState['internal'],
    'format' | 'priorSuccesses' | 'metadataChecksum' | 'targetFence' | 'hasOtherMetadata'
  >;
}

/** Gives any environment of the project, since an `after` rule looks at another. */
export type EnvironmentLookup = (name: string) => EnvironmentForRules;

export function applicantOf(
  request: PublishRequest,
  id: string,
  { project, name }: EnvironmentForRules,
  principal: string,
): Applicant {
  return {
    id,
    project,
    environment: name,
    kind: request.kind,
    runBy: request.runBy,
    onConflict: request.onConflict,
    principal,
    teams: request.teams,
    version: request.version ?? null,
    sequence: request.sequence ?? null,
    counter: request.counter ?? null,
    override: request.override ?? null,
    // A rollback with no target yet is a rollback all the same.
    rollbackTo: request.rollbackTo ?? (request.rollback ? '' : null),
    internal: request,
  };
}

/** Why a rollback is held to the rules of a deploy. One that only restores what was there is not. */
export function whyRollbackCountsAsDeploy(
  { rollbackTo, version, internal }: Applicant,
  { versions }: EnvironmentForRules,
): string | undefined {
  if (!rollbackTo) return undefined;
  const fence = internal.targetFence ?? 0;
  if (internal.hasOtherMetadata) return "its metadata is not its target's";
  if (isLeftBehind(versions, { id: rollbackTo, version }, fence))
    return 'an earlier rollback went back past its target';
  return fence < (versions.destroyedAtFence ?? 0) ? 'a destroy came after its target' : undefined;
}

/** Whether it is a rollback that needs no approval, no sequence and no earlier environment. */
export function isPlainRollback(applicant: Applicant, environment: EnvironmentForRules): boolean {
  return applicant.rollbackTo !== null && whyRollbackCountsAsDeploy(applicant, environment) === undefined;
}

/** What the policies ask of an applicant, whether or not it has an override. */
export function approvalNeeds(
  applicant: Applicant,
  policies: readonly Policy[],
  environment: EnvironmentForRules,
): ApprovalNeed[] {
  const needs: ApprovalNeed[] = [];
  for (const { name, revision, approvals } of policies)
    if (approvals)
      needs.push({ policy: name, revision, count: approvals.count, from: approvals.from ?? null });
  return needs.length > 0 && isPlainRollback(applicant, environment) ? [] : needs;
}
