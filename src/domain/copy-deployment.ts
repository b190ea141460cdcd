import type { DeploymentState } from './deployment.js';

export type DeploymentDraft = { -readonly [Field in keyof DeploymentState]: DeploymentState[Field] };

/** As `{ ...from }`, which V8 does field by field, many times slower, once it has met copies of copies. */
export function copyDeployment(from: DeploymentState): DeploymentDraft {
  return {
    id: from.id,
    project: from.project,
    environment: from.environment,
    status: from.status,
    revision: from.revision,
    version: from.version,
    actor: from.actor,
    principal: from.principal,
    requestId: from.requestId,
    source: from.source,
    runUrl: from.runUrl,
    slug: from.slug,
    metadata: from.metadata,
    kind: from.kind,
    runBy: from.runBy,
    onConflict: from.onConflict,
    sequence: from.sequence,
    override: from.override,
    rollbackTo: from.rollbackTo,
    leaseSeconds: from.leaseSeconds,
    startTimeoutSeconds: from.startTimeoutSeconds,
    maxRunSeconds: from.maxRunSeconds,
    holdOnAbandon: from.holdOnAbandon,
    fence: from.fence,
    holder: from.holder,
    progress: from.progress,
    error: from.error,
    url: from.url,
    cancelRequested: from.cancelRequested,
    reason: from.reason,
    supersededBy: from.supersededBy,
    lateResult: from.lateResult,
    requestedAt: from.requestedAt,
    notBefore: from.notBefore,
    claimedAt: from.claimedAt,
    startedAt: from.startedAt,
    lastHeartbeatAt: from.lastHeartbeatAt,
    expiresAt: from.expiresAt,
    endedAt: from.endedAt,
    internal: from.internal,
  };
}
