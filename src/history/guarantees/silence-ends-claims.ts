import type { CheckerFactory } from './checker.js';

/** A silent holder is abandoned exactly once, with no request needed. One that is heard from never is. */
export const silenceEndsClaims: CheckerFactory = (ledger, { settledAt = -Infinity }) => ({
  event(entry) {
    const { event } = entry;
    if (event.type !== 'DeploymentAbandoned') return undefined;
    const id = event.data.deploymentId;
    const deployment = ledger.subject(entry);
    if (!deployment) return `${id} was abandoned after it had ended.`;
    if (event.data.reason === 'forced') return undefined;
    if (!deployment.timer) return `${id} was abandoned while it had no deadline.`;

    const now = Date.parse(event.at);
    const { setBy, seconds } = deployment.timer;
    const heardAt = Date.parse(setBy.event.at);
    if (now - heardAt < seconds * 1000)
      return `${id} was abandoned after ${now - heardAt} ms of silence, with ${seconds} s allowed.`;

    if (event.resumedAt === undefined) return undefined;
    const resumedAt = Date.parse(event.resumedAt);
    const twoHeartbeatsMs = deployment.request.leaseSeconds * 200;
    const graceMs = Math.min(60_000, Math.max(5_000, twoHeartbeatsMs));
    if (heardAt > resumedAt || now >= resumedAt + graceMs) return undefined;
    return `${id} was abandoned ${now - resumedAt} ms after an outage, within its grace of ${graceMs} ms.`;
  },
  end() {
    for (const { places } of ledger.streams.values()) {
      for (const { id, timer } of [...places.values()].flatMap((place) => [...place.open.values()])) {
        if (timer && Date.parse(timer.setBy.event.at) + timer.seconds * 1000 <= settledAt)
          return { message: `${id} fell silent after this event and was not abandoned.`, entry: timer.setBy };
      }
    }
    return undefined;
  },
});
