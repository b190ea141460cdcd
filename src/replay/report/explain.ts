import type { DeploymentOutcome } from '../../contract/index.js';
import { isoTime } from '../../domain/time.js';
import type { ExplanationInWindow } from '../../wording/index.js';
import type { Replay } from '../engine/replay.js';
import { buildExplanation, timeOrNull } from '../explanation.js';
import { isFreezeChange } from '../freezes.js';
import type { Lane } from './summary.js';

/** Shiplock's answer to one request of a replay. Null where it gave none. */
export function explain(replay: Replay, lane: Lane): ExplanationInWindow | null {
  const run = lane.replayed;
  if (run.answer === undefined) return null;
  const inTheWay = replay.lanes[(run.blocker?.number ?? 0) - 1];
  const { events = [], until = 0 } = replay.recording ?? {};
  const explanation = buildExplanation({ ...lane, principal: lane.principal ?? null }, run, {
    deployment: run.status === 'rejected' ? null : outcomeOf(lane),
    blocker: inTheWay && {
      outcome: outcomeOf(inTheWay),
      leaseSeconds: replay.whatIf.leaseSeconds ?? inTheWay.request.leaseSeconds,
    },
    freezeChanges: events
      .slice(events.findIndex((event) => event.requestId === lane.requestId) + 1)
      .filter((event) => isFreezeChange(event)),
    now: until,
  });
  return { ...explanation, windowEnd: replay.recording && isoTime(until) };
}

function outcomeOf(lane: Lane): DeploymentOutcome {
  const { deploymentId, request, replayed: run } = lane;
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
