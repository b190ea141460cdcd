import type { DeploymentOutcome } from '../../contract/index.js';
import { isoTime } from '../../domain/time.js';
import type { ExplanationInWindow } from '../../wording/index.js';
import type { Replay } from '../engine/replay.js';
import { buildExplanation, timeOrNull } from '../explanation.js';
import { isFreezeChange } from '../freezes.js';
import type { Lane, Scenario } from './summary.js';

/** Shiplock's answer to one request of a replay. Null where it gave none, as in what another system's log shows. */
export function explain(
  replay: Replay,
  lane: Lane,
  scenario: Scenario = 'replayed',
): ExplanationInWindow | null {
  const run = lane[scenario];
  if (run.answer === undefined) return null;
  const inTheWay = replay.lanes[(run.blocker?.number ?? 0) - 1];
  const leaseSeconds = scenario === 'replayed' ? replay.whatIf.leaseSeconds : undefined;
  const { events = [], until = 0 } = replay.recording ?? {};
  const explanation = buildExplanation({ ...lane, principal: lane.principal ?? null }, run, {
    deployment: run.status === 'rejected' ? null : outcomeOf(lane, scenario),
    blocker: inTheWay && {
      outcome: outcomeOf(inTheWay, scenario),
      leaseSeconds: leaseSeconds ?? inTheWay.request.leaseSeconds,
    },
    freezeChanges: events
      .slice(events.findIndex((event) => event.requestId === lane.requestId) + 1)
      .filter((event) => isFreezeChange(event)),
    now: until,
  });
  return { ...explanation, windowEnd: replay.recording && isoTime(until) };
}

function outcomeOf(lane: Lane, scenario: Scenario): DeploymentOutcome {
  const { deploymentId, request, [scenario]: run } = lane;
  return {
    deploymentId,
    version: (run.rollbackTarget ?? request).version ?? null,
    actor: request.actor ?? null,
    principal: lane.principal ?? null,
    verified: request.verified,
    status: run.status as DeploymentOutcome['status'],
    reason: run.reason ?? null,
    error: run.error ?? null,
    startedAt: timeOrNull(run.startedAt),
    endedAt: timeOrNull(run.endedAt),
  };
}
