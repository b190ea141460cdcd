import { groupBy } from '../collections/group-by.js';
import type { CheckerFactory, Finding } from './checker.js';
import type { Work } from './client-history.js';
import { followsCurrentRules, kindOf, type LogEntry, subjectOf } from './log-state.js';

/** At every point in the log an environment has at most one claim. A publish never fails a running one, and stops only a deploy. */
export const oneHolder: CheckerFactory = (state, { work }) => {
  /** The stream's latest request and failure, while they belong to the decision being read. */
  const decisions = new Map<string, LogEntry>();
  const approvals = new Map<string, LogEntry>();

  function failedByPublish(entry: LogEntry): string | undefined {
    const { event } = entry;
    const other = decisions.get(entry.stream)?.event;
    decisions.set(entry.stream, entry);
    if (!other || other.type === event.type || other.requestId !== event.requestId) return undefined;
    if (other.at !== event.at || subjectOf(other) === subjectOf(event)) return undefined;
    return `Publish request ${event.requestId} failed a deployment that was running.`;
  }

  function stoppedByPublish(entry: LogEntry): string | undefined {
    const { event } = entry;
    const request = decisions.get(entry.stream)?.event;
    const holder = state.environment(entry)?.holder;
    const isByPublish =
      request?.type === 'PublishRequested' &&
      request.requestId === event.requestId &&
      request.principal === event.principal;
    if (!isByPublish || !followsCurrentRules(event) || !holder || holder.id !== subjectOf(event))
      return undefined;
    const kind = kindOf(holder);
    return kind === 'deploy'
      ? undefined
      : `Publish request ${event.requestId} stopped ${holder.id}, a ${kind}.`;
  }

  /** A request that had to wait for approval stops the holder only then. */
  function stoppedByApproval(entry: LogEntry): string | undefined {
    const { event } = entry;
    const approval = approvals.get(entry.stream)?.event;
    const holder = state.subject(entry);
    if (approval?.requestId !== event.requestId || approval.principal !== event.principal) return undefined;
    if (!holder || kindOf(holder) === 'deploy' || holder.request.maxRunSeconds !== undefined)
      return undefined;
    return `The approval of ${subjectOf(approval)} stopped ${holder.id}, a ${kindOf(holder)}.`;
  }

  return {
    event(entry) {
      const { type, data, requestId } = entry.event;
      for (const kept of [decisions, approvals])
        if (kept.get(entry.stream)?.event.requestId !== requestId) kept.delete(entry.stream);
      if (type === 'DeploymentApproved') approvals.set(entry.stream, entry);
      if (type === 'CancellationRequested') return stoppedByPublish(entry) ?? stoppedByApproval(entry);
      if (type === 'PublishRequested' || type === 'DeploymentFailed') return failedByPublish(entry);
      if (type === 'DeploymentCancelled') return stoppedByPublish(entry);
      if (type === 'DeploymentSuperseded' && state.subject(entry)?.status === 'running')
        return `${data.deploymentId} was superseded while it was running.`;
      if (type !== 'DeploymentClaimed') return undefined;
      const { holder, fence = 0 } = state.environment(entry) ?? {};
      if (holder) return `${data.deploymentId} got the claim while ${holder.id} held it.`;
      return data.fence > fence ? undefined : `Fence ${data.fence} follows fence ${fence}.`;
    },
    end: () => firstOverlap(work),
  };
};

export function firstOverlap(work: readonly Work[] | undefined): Finding | undefined {
  for (const [key, intervals] of groupBy(work, ({ project, environment }) => `${project} ${environment}`)) {
    let longest: Work | undefined;
    for (const interval of intervals.sort((left, right) => left.from - right.from)) {
      if (longest && longest.deploymentId !== interval.deploymentId && interval.from < longest.until) {
        const both = `${longest.deploymentId} and ${interval.deploymentId}`;
        return { message: `${both} both worked on ${key} at ${interval.from}.` };
      }
      if (!longest || interval.until > longest.until) longest = interval;
    }
  }
  return undefined;
}
