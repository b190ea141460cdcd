import type { Deployment } from '../../client/index.js';
import { wasHeartbeating } from '../../history/explain.js';
import type { Heartbeat } from './feed-news.js';

const REMEMBERED = 20_000;
/** The time that a heartbeat may take to reach this tab. */
const TRANSIT_MS = 500;
/** A running worker starts a claim in well under this. */
const PICK_UP_MS = 3000;

/** Heartbeats are most of the feed. They are laid over what was read, so they cause no reads. */
const latest = new Map<string, Heartbeat>();

export function noteHeartbeats(heartbeats: Map<string, Heartbeat>): void {
  for (const [id, { at, progress = latest.get(id)?.progress }] of heartbeats) {
    latest.delete(id);
    latest.set(id, { at, progress });
  }
  for (const id of latest.keys()) {
    if (latest.size <= REMEMBERED) break;
    latest.delete(id);
  }
}

/** After a gap in the feed, the progress that was last heard may not be the latest. */
export const forgetHeartbeats = (): void => latest.clear();

export interface Pulse {
  /** Its status, or `silent` if it has missed a heartbeat, `stopping` if asked to, `unattended` if no orchestrator came. */
  readonly state: Deployment['status'] | 'silent' | 'stopping' | 'unattended';
  readonly progress: string | null;
  /** Since its last heartbeat, or since it began to wait for an orchestrator. */
  readonly quietMs: number;
  /** Until it is abandoned unless heard from. Null if it has no deadline. */
  readonly leftMs: number | null;
}

export function pulseOf(deployment: Deployment, now: number): Pulse {
  const { id, status, lastHeartbeatAt, claimedAt, requestedAt, expiresAt, leaseSeconds } = deployment;
  const knownAt = lastHeartbeatAt ?? claimedAt ?? requestedAt;
  const heartbeat = deployment.endedAt ? undefined : latest.get(id);
  const newer = heartbeat && heartbeat.at >= knownAt ? heartbeat : undefined;
  const heardAt = Date.parse(newer?.at ?? knownAt);
  const deadline = newer ? heardAt + leaseSeconds * 1000 : expiresAt && Date.parse(expiresAt);

  let state: Pulse['state'] = status;
  if (status === 'claimed' && now - heardAt > PICK_UP_MS) state = 'unattended';
  if (status === 'running' && deployment.cancelRequested) state = 'stopping';
  if (status === 'running' && !wasHeartbeating(heardAt, now - TRANSIT_MS, leaseSeconds)) state = 'silent';
  return {
    state,
    progress: newer?.progress ?? deployment.progress,
    quietMs: Math.max(0, now - heardAt),
    leftMs: deadline ? Math.max(0, deadline - now) : null,
  };
}
