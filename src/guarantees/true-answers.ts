import { groupBy } from '../collections/group-by.js';
import type { Deployment } from '../contract/index.js';
import type { EventOf } from '../domain/index.js';
import { type CheckerFactory, type Finding, firstFault } from './checker.js';
import { type Call, firstStaleReply, isRead, shownBy } from './client-history.js';
import { ENDINGS, type LogEntry, type LogState, subjectOf } from './log-state.js';

/** Every answer to a command is what the log says, and none comes from a copy that had been overtaken. */
export const trueAnswers: CheckerFactory = (state, { calls = [] }) => {
  const commands = calls.filter((call) => !isRead(call));
  const shown = groupBy(
    commands.flatMap((call) => shownBy(call).map((deployment) => ({ call, deployment }))),
    ({ deployment }) => `${deployment.project} ${deployment.revision}`,
  );
  const refusals = groupBy(commands, (call) => call.reply?.body.requestId);
  const tokens = new Map(commands.map(({ reply }) => [reply?.body.claimToken, reply?.body.deployment?.id]));

  function misreported(entry: LogEntry): Finding | undefined {
    const { event } = entry;
    if (shown.size === 0 || !entry.stream.startsWith('project-')) return undefined;
    for (const { call, deployment } of shown.get(`${event.project} ${entry.revision}`) ?? []) {
      const message = contradiction(state, entry, deployment);
      if (message) return { message, call };
    }
    return undefined;
  }

  function misjudged(entry: LogEntry, { data, requestId }: EventOf<'PublishRejected'>): Finding | undefined {
    const blocker = data.blockedBy?.deploymentId ?? data.outdated?.deploymentId;
    // Whoever has a lock is in another environment, and the event does not name them.
    if (
      data.code === 'publish_in_progress' &&
      !data.lock &&
      !state.environment(entry)?.open.has(blocker ?? '')
    ) {
      return { message: `A request was refused for ${blocker ?? 'nothing'}, which was not in progress.` };
    }
    return firstFault(refusals.get(requestId), ({ reply }) => {
      const { code, deployment, lock } = reply?.body ?? {};
      const hasSameCause = data.lock ? lock === data.lock : deployment?.id === blocker;
      if (code === 'store_unavailable' || (code === data.code && hasSameCause)) return undefined;
      return `The caller was told ${code}, but the log has ${data.code} for ${blocker ?? 'no deployment'}.`;
    });
  }

  function baseless({ reply, claimToken, deploymentId }: Call): string | undefined {
    const { code, granted, deployment } = reply?.body ?? {};
    if (!deployment) return undefined;
    const { id, status } = deployment;
    if (granted && status !== 'claimed' && status !== 'running') return `${id} was granted while ${status}.`;
    if (code === 'already_started' && deployment.startedAt === null) return `${id} had not been started.`;
    const ownToken = claimToken !== undefined && tokens.get(claimToken) === deploymentId;
    if (code === 'claim_lost' && ownToken && deployment.endedAt === null)
      return `The holder of ${id} was told claim_lost while it was ${status}.`;
    return undefined;
  }

  return {
    event: (entry) =>
      (entry.event.type === 'PublishRejected' ? misjudged(entry, entry.event) : undefined) ??
      misreported(entry),
    end: () => firstFault(commands, baseless) ?? firstStaleReply(commands, () => true),
  };
};

/** Compares a deployment in an answer with the event at the revision that it carries. */
function contradiction(
  state: LogState,
  entry: LogEntry,
  { id, status, fence }: Deployment,
): string | undefined {
  const { event } = entry;
  if (subjectOf(event) !== id) return `An answer shows ${id} at this revision, which is not about it.`;
  const before = state.subject(entry);
  let actual: string | undefined = ENDINGS[event.type] ?? before?.status;
  if (event.type === 'LateResultReported') actual = 'abandoned';
  if (event.type === 'HoldReleased')
    actual = status === 'failed' || status === 'cancelled' ? status : 'abandoned';
  if (event.type === 'DeploymentStarted') actual = 'running';
  if (event.type === 'DeploymentClaimed') {
    actual = event.data.runBy === 'caller' ? 'running' : 'claimed';
    if (fence !== event.data.fence) return `An answer gives ${id} fence ${fence}, not ${event.data.fence}.`;
  }
  return actual === status ? undefined : `An answer shows ${id} as ${status}, but it was ${actual}.`;
}
