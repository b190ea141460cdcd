import type { Policy, PriorSuccess, PublishRequest } from '../../contract/index.js';
import type { Answer, Refused, WantedDeployment } from '../commands.js';
import { type DecisionBuilder, whenMissing } from '../decision-builder.js';
import { changesTarget, isSameMetadata } from '../deployment.js';
import { isLiveFromBeforeRecovery } from '../recovery.js';
import { findVersion, isLeftBehind, mayHaveForgotten, versionOf } from '../versions.js';

/*
 * What a request takes from other environments of its project. The state keeps no metadata, so that comes from the
 * views. The request records what was found, and one that is replayed brings it along.
 */

/** Gives a request with `from` the version and the metadata that are live there. */
export function resolvePromotion(
  decision: DecisionBuilder,
  request: PublishRequest,
): { readonly request: PublishRequest } | Answer {
  const { from, version, promotedFrom } = request;
  if (from === undefined || promotedFrom) return { request };
  const { context } = decision;
  const source = decision.environmentOf(from);
  const { live, holder } = source;
  const refuse = (noSource: Refused['noSource']): Refused => ({
    kind: 'refused',
    code: 'nothing_to_promote',
    noSource,
  });
  if (source.liveUncertain || isLiveFromBeforeRecovery(source, context.recovery)) return refuse('uncertain');
  if (!live) return refuse('nothing_live');
  if (version !== undefined && version !== live.version) return refuse('other_version');

  const found = context.findEnded({ id: live.id });
  if (!found) return whenMissing(found, { id: live.id }, refuse('nothing_live'));
  // Whoever names the version means this one, whatever is going out there now, unless that is undoing it.
  const isChanging = holder?.status === 'running' && changesTarget(holder);
  if (
    isChanging &&
    (version === undefined || isLeftBehind(source.versions, versionOf(found), live.fence ?? 0))
  )
    return refuse('changing');
  const promoted = {
    ...request,
    version: found.version ?? undefined,
    metadata: found.metadata ?? undefined,
    promotedFrom: { environment: from, deploymentId: live.id },
  };
  return { request: promoted };
}

/** Adds the successes that the `after` rules judge a request by. A request with no metadata gets theirs. */
export function withPriorSuccesses(
  decision: DecisionBuilder,
  asked: PublishRequest,
  policies: readonly Policy[],
): { readonly request: PublishRequest } | Answer {
  let request = asked;
  for (const { after } of policies) {
    const { priorSuccesses = [] } = request;
    const environment = after?.environment;
    if (environment === undefined || environment === decision.environment.name) continue;
    if (priorSuccesses.some((each) => each.environment === environment)) continue;

    const wanted = wantedSuccess(decision, request, environment);
    const found = wanted ? decision.context.findEnded(wanted) : null;
    if (found === undefined) return { kind: 'needsDeployment', wanted: wanted! };
    if (!found?.endedAt || found.status !== 'succeeded') continue;

    // What is promoted stays whole: it takes no metadata from a third environment.
    const metadata = request.metadata ?? (request.promotedFrom ? undefined : (found.metadata ?? undefined));
    const isFirst = priorSuccesses.length === 0;
    const isSame = isSameMetadata(isFirst ? metadata : request.metadata, found.metadata);
    const success: PriorSuccess = {
      environment,
      deploymentId: versionOf(found).id,
      fence: found.fence ?? 0,
      succeededAt: found.endedAt,
      clockShiftMs: found.internal.shifts?.endedAt,
      hasOtherMetadata: isSame ? undefined : true,
    };
    request = { ...request, ...(isFirst && { metadata }), priorSuccesses: [...priorSuccesses, success] };
  }
  return { request };
}

/** The newest success of the request's version in an environment, if there can be one. */
function wantedSuccess(
  decision: DecisionBuilder,
  { version, promotedFrom }: PublishRequest,
  environment: string,
): WantedDeployment | undefined {
  if (promotedFrom?.environment === environment) return { id: promotedFrom.deploymentId };
  if (version === undefined) return undefined;
  const { versions } = decision.environmentOf(environment);
  const known = findVersion(versions, version);
  if (known) return { id: known.id };
  return mayHaveForgotten(versions) ? { environment, version } : undefined;
}
