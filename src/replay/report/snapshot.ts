import { environmentKey } from '../../collections/environment-key.js';
import { groupBy } from '../../collections/group-by.js';
import type { Replay } from '../engine/replay.js';
import { type Run } from '../incident.js';
import { type Lane, liveAt, type LiveVersion, type Scenario } from './summary.js';

/** Where a run stood at a time; null before its request was decided. */
export function statusAt(run: Run, time: number): Run['status'] | null {
  const reached = (at: number | undefined): boolean => at !== undefined && at <= time;
  if (reached(run.endedAt)) return run.status;
  if (reached(run.startedAt)) return 'running';
  if (reached(run.claimedAt)) return 'claimed';
  return reached(run.queuedAt) ? 'queued' : null;
}

export interface EnvironmentSnapshot {
  readonly project: string;
  readonly environment: string;
  /** Those that are deploying or hold the claim. More than one is an overlap. */
  readonly running: readonly Lane[];
  readonly waiting: readonly Lane[];
  readonly live: LiveVersion | null;
}

/** Each environment of a replay at one instant. */
export function stateAt(
  { lanes, recording }: Replay,
  scenario: Scenario,
  time: number,
): EnvironmentSnapshot[] {
  const live = new Map(
    liveAt(lanes, scenario, time, recording).map((version) => [environmentKey(version), version]),
  );
  return [...groupBy(lanes, environmentKey)].map(([place, inEnvironment]) => {
    const [{ project, environment }] = inEnvironment as [Lane];
    const those = (...statuses: (Run['status'] | null)[]): Lane[] =>
      inEnvironment.filter((lane) => statuses.includes(statusAt(lane[scenario], time)));
    const running = those('claimed', 'running');
    return { project, environment, running, waiting: those('queued'), live: live.get(place) ?? null };
  });
}
