import { environmentKey } from '../../collections/environment-key.js';
import { byEnvironment, type IncidentRequest, type Recording, type Run } from '../incident.js';

/** One request, as it went and as the rules decide it. */
export interface Lane extends IncidentRequest {
  readonly replayed: Run;
}

export type Scenario = 'observed' | 'replayed';

export interface LiveVersion {
  readonly project: string;
  readonly environment: string;
  readonly version: string | null;
  /** The lane that put it there; absent if it was live before the export begins. */
  readonly number?: number;
}

export interface Summary {
  readonly requests: number;
  readonly started: number;
  /** Deploys that started while another was running in their environment. */
  readonly overlaps: number;
  readonly falseFailures: number;
  readonly rejected: number;
  readonly superseded: number;
  readonly abandoned: number;
  readonly totalWaitMs: number;
  readonly longestWaitMs: number;
  /** What is left live, for each environment that has something. */
  readonly live: readonly LiveVersion[];
}

export function summarize(lanes: readonly Lane[], scenario: Scenario, recording?: Recording): Summary {
  const runs = lanes.map((lane) => lane[scenario]);
  const those = (test: (run: Run) => unknown): number => runs.filter(test).length;
  const waits = runs.map(({ queuedAt, claimedAt, endedAt = recording?.until }) =>
    queuedAt === undefined ? 0 : Math.max(0, (claimedAt ?? endedAt ?? queuedAt) - queuedAt),
  );
  const since = recording?.since ?? -Infinity;
  return {
    requests: lanes.filter((lane) => !lane.carriedOver).length,
    started: those(({ startedAt }) => startedAt !== undefined && startedAt >= since),
    overlaps: those((run) => run.overlaps),
    falseFailures: those((run) => run.falseFailure),
    rejected: those((run) => run.status === 'rejected'),
    superseded: those((run) => run.status === 'superseded'),
    abandoned: those((run) => run.status === 'abandoned'),
    totalWaitMs: waits.reduce((total, wait) => total + wait, 0),
    longestWaitMs: waits.reduce((longest, wait) => Math.max(longest, wait), 0),
    live: liveAt(lanes, scenario, Infinity, recording),
  };
}

export function liveAt(
  lanes: readonly Lane[],
  scenario: Scenario,
  time: number,
  recording?: Recording,
): LiveVersion[] {
  const endOf = (lane: Lane): number => lane[scenario].endedAt ?? Infinity;
  const successes = lanes.filter(
    (lane) => lane[scenario].status === 'succeeded' && lane.request.kind !== 'task' && endOf(lane) <= time,
  );
  const lastSuccesses = byEnvironment(successes).map((inEnvironment) =>
    inEnvironment.reduce((last, lane) => (endOf(lane) >= endOf(last) ? lane : last)),
  );
  const live = new Map<string, LiveVersion>();
  for (const { project, name: environment, live: before } of recording?.environments ?? []) {
    if (before) live.set(environmentKey(before), { project, environment, version: before.version });
  }
  for (const { project, environment, request, number, [scenario]: run } of lastSuccesses) {
    const { version = null } = run.rollbackTarget ?? request;
    const place = environmentKey({ project, environment });
    if (request.kind === 'destroy') live.delete(place);
    else live.set(place, { project, environment, version, number });
  }
  return [...live].sort(([left], [right]) => (left < right ? -1 : 1)).map(([, version]) => version);
}
