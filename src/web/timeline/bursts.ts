import { byEnvironment } from '../../replay/incident.js';
import type { Lane } from '../../replay/index.js';

/** Requests further apart than this belong to different bursts. */
const LONGEST_GAP_MS = 60_000;

/** It was refused, had to wait, or started over another. What was observed does not change with the policy. */
const metConflict = ({ observed: { status, overlaps, blocker } }: Lane): boolean =>
  status === 'rejected' || overlaps !== undefined || blocker !== undefined;

/**
 * Runs of requests for one environment that came close together and met a conflict, each with the request just before
 * it, which is usually the one in the way. The largest come first, and of equal ones the latest.
 */
export function burstsOf(lanes: readonly Lane[]): Lane[][] {
  const bursts: Lane[][] = [];
  for (const inEnvironment of byEnvironment(lanes)) {
    for (const [index, lane] of inEnvironment.entries()) {
      if (!metConflict(lane)) continue;
      const previous = inEnvironment[index - 1];
      if (!previous || lane.at - previous.at > LONGEST_GAP_MS) bursts.push([lane]);
      else if (bursts.at(-1)?.at(-1) === previous) bursts.at(-1)?.push(lane);
      else bursts.push([previous, lane]);
    }
  }
  return bursts.sort((left, right) => right.length - left.length || right[0]!.at - left[0]!.at);
}
