import type { PublishRequest, RollbackTarget } from '../contract/index.js';
import type { Answer, Refused, Rollback } from './commands.js';
import type { Conditions } from './conditions.js';
import { type DecisionBuilder, whenMissing } from './decision-builder.js';
import { type DeploymentState, isPlainDeploy, isSameMetadata } from './deployment.js';
import { activeIn, type EnvironmentForRules } from './environment.js';
import { isAwaitingApproval } from './policies/approval.js';
import { isLiveFromBeforeRecovery } from './recovery.js';
import { findVersion, lastGoodVersion, recentVersions, succeededBefore, versionOf } from './versions.js';

export interface DefaultTarget {
  readonly target: RollbackTarget | null;
  /** With no target: the deployment whose being under way is the reason. */
  readonly inTheWay?: DeploymentState;
  /** With no target: the candidates, if it is unclear which version is the bad one. */
  readonly choices: readonly RollbackTarget[];
}

/** Where a rollback that names no target goes. With `cancelsHolder`, a running deploy is the one to undo. */
export function defaultTarget(
  environment: EnvironmentForRules,
  { recovery }: Conditions,
  cancelsHolder = false,
): DefaultTarget {
  const { holder, versions } = environment;
  // Two people who react to one incident must not go back two versions.
  const rollback = activeIn(environment).find(
    (each) => each.rollbackTo !== null && !isAwaitingApproval(each),
  );
  if (rollback) return { target: null, inTheWay: rollback, choices: [] };

  const beforeLastTried = lastGoodVersion(versions, versions.lastTried);
  if (isLiveFromBeforeRecovery(environment, recovery))
    return { target: null, choices: distinct([lastGoodVersion(versions, null), beforeLastTried]) };
  // Versions that the log has forgotten may lie between a target from before a recovery and what is live.
  const unlessForgotten = (target: RollbackTarget | null): DefaultTarget =>
    target && recovery && succeededBefore(versions, target, recovery.fenceFloor)
      ? { target: null, choices: [target] }
      : { target, choices: [] };
  if (holder?.status !== 'running' || holder.kind === 'task') return unlessForgotten(beforeLastTried);

  const beforeHolder = lastGoodVersion(versions, isPlainDeploy(holder) ? versionOf(holder) : null);
  if (cancelsHolder || !isPlainDeploy(holder) || beforeHolder?.id === beforeLastTried?.id)
    return unlessForgotten(beforeHolder);
  return { target: null, inTheWay: holder, choices: distinct([beforeHolder, beforeLastTried]) };
}

function distinct(targets: readonly (RollbackTarget | null)[]): RollbackTarget[] {
  return [...new Map(targets.flatMap((target) => (target ? [[target.id, target] as const] : []))).values()];
}

/** A rollback as the request that it comes to. One with `undecidable` has no target, and is to be rejected. */
export interface ResolvedRollback {
  readonly request: PublishRequest;
  readonly undecidable?: Required<Pick<DefaultTarget, 'inTheWay' | 'choices'>>;
}

export function resolveRollback(decision: DecisionBuilder, command: Rollback): ResolvedRollback | Answer {
  const { environment, context } = decision;
  const { to, toVersion } = command;
  const refuse = (
    noTarget: Refused['noTarget'],
    choices = recentVersions(environment.versions),
  ): Refused => ({
    kind: 'refused',
    code: 'no_rollback_target',
    noTarget,
    choices,
  });
  const isNamed = to !== undefined || toVersion !== undefined;
  const request: PublishRequest = { ...command.request, rollback: isNamed ? 'named' : 'default' };

  let id = toVersion === undefined ? to : findVersion(environment.versions, toVersion)?.id;
  if (!isNamed) {
    const { target, inTheWay, choices } = defaultTarget(
      environment,
      context,
      request.onConflict === 'cancel',
    );
    if (inTheWay) return { request, undecidable: { inTheWay, choices } };
    if (!target)
      return choices.length > 0 ? refuse('after_recovery', choices) : refuse('no_earlier_version', []);
    id = target.id;
  }

  // The state keeps no metadata, so the target always comes from the views.
  const wanted = id === undefined ? { environment: environment.name, version: toVersion ?? '' } : { id };
  const target = context.findEnded(wanted);
  if (!target) return whenMissing(target, wanted, refuse('not_a_success'));
  if (target.environment !== environment.name || target.status !== 'succeeded' || target.kind !== 'deploy')
    return refuse('not_a_success');
  const hasOtherMetadata = request.metadata && !isSameMetadata(request.metadata, target.metadata);
  return {
    request: {
      ...request,
      ...(request.slug === undefined && slugInUse(environment)),
      version: target.version ?? undefined,
      metadata: request.metadata ?? target.metadata ?? undefined,
      rollbackTo: versionOf(target).id,
      // A replay has no target to read, and its request brings these along.
      targetFence: target.fence ?? request.targetFence,
      hasOtherMetadata: hasOtherMetadata ? true : request.hasOtherMetadata,
    },
  };
}

/** The slug under which the app is reached, or will be once the running deploy succeeds. */
function slugInUse({ live, holder }: EnvironmentForRules): Pick<PublishRequest, 'slug' | 'slugGeneration'> {
  const bearer = [live, holder?.kind === 'deploy' ? holder : null].find((deployment) => deployment?.slug);
  return bearer?.slug ? { slug: bearer.slug, slugGeneration: bearer.internal.slugGeneration } : {};
}
