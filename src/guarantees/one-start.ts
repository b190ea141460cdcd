import { type CheckerFactory, type Finding, firstFault } from './checker.js';
import { type Call, isAcknowledged } from './client-history.js';

/** A claim is started at most once. A rejected request never reaches an orchestrator. */
export const oneStart: CheckerFactory = (state, { calls, dispatched, work = [] }) => {
  const neverClaimed = new Set([...(dispatched ?? []), ...work.map((interval) => interval.deploymentId)]);

  return {
    event(entry) {
      const { event } = entry;
      if (event.type !== 'DeploymentClaimed' && event.type !== 'DeploymentStarted') return undefined;
      const id = event.data.deploymentId;
      const status = state.subject(entry)?.status ?? 'not an open deployment';
      if (event.type === 'DeploymentStarted')
        return status === 'claimed' ? undefined : `${id} was started while it was ${status}.`;
      neverClaimed.delete(id);
      return status === 'queued' ? undefined : `${id} got the claim while it was ${status}.`;
    },
    end() {
      const [stray] = neverClaimed;
      if (stray) return { message: `${stray} was dispatched or run, but never had the claim.` };
      return firstSecondStart(calls);
    },
  };
};

export function firstSecondStart(calls: readonly Call[] | undefined): Finding | undefined {
  const starters = new Map<string, Call>();
  return firstFault(calls, (call) => {
    const id = isAcknowledged(call) && call.reply.body.claimToken && call.reply.body.deployment?.id;
    if (!id) return undefined;
    const first = starters.get(id);
    if (!first) starters.set(id, call);
    if (!first || (call.idempotencyKey && call.idempotencyKey === first.idempotencyKey)) return undefined;
    return `Two different requests were given a claim token for ${id}.`;
  });
}
