import { type CheckerFactory, firstFault } from './checker.js';
import { type Call, isAcknowledged } from './client-history.js';

/** An ended claim's token changes nothing. `live` changes only on a holder's success. */
export const onlyTheHolderFinishes: CheckerFactory = (state, { calls = [] }) => {
  const tokens = new Map<string | undefined, string>();
  for (const { reply } of calls) {
    if (reply?.body.claimToken) tokens.set(reply.body.deployment?.id, reply.body.claimToken);
  }
  const unearned = new Set(calls.flatMap(({ reply }) => reply?.body.live?.id ?? []));

  function undeserved(call: Call): string | undefined {
    const { live, deployment } = call.reply?.body ?? {};
    if (live && unearned.has(live.id)) return `${live.id} was shown as live, but never succeeded as holder.`;
    if (!isAcknowledged(call) || !deployment || call.claimToken === undefined) return undefined;
    const { id, status } = deployment;
    if (call.claimToken !== (tokens.get(id) ?? call.claimToken)) return `${id} accepted another's token.`;
    const tookEffect = call.route === 'complete' ? status === call.outcome : deployment.endedAt === null;
    return tookEffect ? undefined : `A ${call.route} was accepted for ${id}, which was ${status}.`;
  }

  return {
    event(entry) {
      const { event } = entry;
      if (event.environment === null) return undefined;
      const status = state.subject(entry)?.status;
      const fault = (allowed: boolean): string | undefined =>
        allowed
          ? undefined
          : `${event.type} names a deployment that ${status ? `was ${status}` : 'had ended'}.`;
      switch (event.type) {
        case 'DeploymentSucceeded':
          unearned.delete(event.data.deploymentId);
          return fault(status === 'running');
        case 'DeploymentFailed':
          return fault(status === 'running');
        case 'DeploymentHeartbeat':
          return fault(Boolean(state.subject(entry)?.timer) && status !== 'claimed');
        case 'DeploymentCancelled':
          // With a reason, someone other than the holder ended it.
          return fault(status !== undefined && (status !== 'running' || event.data.reason === undefined));
        case 'DeploymentSuperseded':
        case 'CancellationRequested':
        case 'ApprovalDeclined':
        case 'PolicyOverridden':
          return fault(status !== undefined);
        case 'ApprovalRequested':
        case 'ApprovalGiven':
        case 'DeploymentApproved':
          return fault(status === 'queued');
        case 'LateResultReported':
          return fault(status === undefined);
        // No claim token gives these, or other checkers judge them.
        case 'PublishRequested':
        case 'PublishRejected':
        case 'DeploymentQueued':
        case 'DeploymentClaimed':
        case 'StartPostponed':
        case 'DeploymentStarted':
        case 'DeploymentAbandoned':
        case 'ActionDenied':
        case 'HoldReleased':
          return undefined;
      }
    },
    end: () => firstFault(calls, undeserved),
  };
};
