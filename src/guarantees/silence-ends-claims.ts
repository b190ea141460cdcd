import type { CheckerFactory } from './checker.js';
import { type OpenDeployment, steadyTime } from './log-state.js';

/** A silent holder is abandoned exactly once, with no request needed. One that is heard from never is. */
export const silenceEndsClaims: CheckerFactory = (state, { settledAt = -Infinity }) => ({
  event(entry) {
    const { event } = entry;
    if (event.type === 'StartPostponed')
      return wronglyPostponed(event.data.deploymentId, state.subject(entry));
    if (event.type !== 'DeploymentAbandoned') return undefined;
    const id = event.data.deploymentId;
    const deployment = state.subject(entry);
    if (!deployment) return `${id} was abandoned after it had ended.`;
    if (event.data.reason === 'forced') return undefined;
    if (!deployment.timer) return `${id} was abandoned while it had no deadline.`;

    const now = steadyTime(event);
    const { setBy, seconds } = deployment.timer;
    const heardAt = steadyTime(setBy.event);
    if (now - heardAt < seconds * 1000)
      return `${id} was abandoned after ${now - heardAt} ms of silence, with ${seconds} s allowed.`;

    if (event.resumedAt === undefined) return undefined;
    const resumedAt = steadyTime({ ...event, at: event.resumedAt });
    const twoHeartbeatsMs = deployment.request.leaseSeconds * 200;
    const graceMs = Math.min(60_000, Math.max(5_000, twoHeartbeatsMs));
    if (heardAt > resumedAt || now >= resumedAt + graceMs) return undefined;
    return `${id} was abandoned ${now - resumedAt} ms after an outage, within its grace of ${graceMs} ms.`;
  },
  end() {
    for (const { id, timer } of state
      .environments()
      .flatMap((environment) => [...environment.open.values()])) {
      if (timer && steadyTime(timer.setBy.event) + timer.seconds * 1000 <= settledAt)
        return { message: `${id} fell silent after this event and was not abandoned.`, entry: timer.setBy };
    }
    return undefined;
  },
});

/** A busy worker prolongs only the wait for a start, and only where the request set no limit of its own. */
function wronglyPostponed(id: string, deployment: OpenDeployment | undefined): string | undefined {
  if (deployment?.status !== 'claimed') return `The start of ${id} was postponed while it waited for none.`;
  const { startTimeoutSeconds } = deployment.request;
  return startTimeoutSeconds === undefined
    ? undefined
    : `${id} was kept past its own start timeout of ${startTimeoutSeconds} s.`;
}
