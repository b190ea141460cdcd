import type { Deployment } from '../../client/index.js';
import { wasHeartbeating } from '../../replay/explanation.js';
import type { Heartbeat } from './feed-news.js';

const REMEMBERED = 20_000;
/** The time that a heartbeat may take to reach this tab. */
const TRANSIT_MS = 500;
/** An orchestrator that is sent its work never says that it is alive, but starts a claim in well under this. */
const PICK_UP_MS = 3000;

/** Heartbeats are most of the feed. They are laid over what was read, so they cause no reads. */
const latest = new Map<string, Heartbeat>();
/** For each running deployment, when the last read began that found it silent. */
const foundSilentAt = new Map<string, number>();

function remember<Value>(map: Map<string, Value>, id: string, value: Value): void {
  map.delete(id);
  map.set(id, value);
  if (map.size > REMEMBERED) map.delete(map.keys().next().value as string);
}

export function noteHeartbeats(heartbeats: Map<string, Heartbeat>): void {
  for (const [id, { at, progress = latest.get(id)?.progress }] of heartbeats)
    remember(latest, id, { at, progress });
}

/** After a gap in the feed, the progress that was last heard may not be the latest. */
export const forgetHeartbeats = (): void => latest.clear();

/** Takes note of what a read that began at `startedAt` has shown. */
export function noteRead(deployments: Deployment[], startedAt: number): void {
  for (const deployment of deployments)
    if (seemsSilent(deployment, startedAt)) remember(foundSilentAt, deployment.id, startedAt);
}

/** The last sign of life, and the heartbeat that gave it if that came through the feed. */
function lastHeard(deployment: Deployment): { heardAt: number; heartbeat?: Heartbeat } {
  const { id, lastHeartbeatAt, claimedAt, requestedAt, endedAt } = deployment;
  const knownAt = lastHeartbeatAt ?? claimedAt ?? requestedAt;
  const heartbeat = endedAt ? undefined : latest.get(id);
  return heartbeat && heartbeat.at >= knownAt
    ? { heardAt: Date.parse(heartbeat.at), heartbeat }
    : { heardAt: Date.parse(knownAt) };
}

function seemsSilent(deployment: Deployment, at: number): boolean {
  const { status, leaseSeconds } = deployment;
  return (
    status === 'running' && !wasHeartbeating(lastHeard(deployment).heardAt, at - TRANSIT_MS, leaseSeconds)
  );
}

/** A feed that hangs looks just like a holder that is silent, so only a read can show that one is. */
const isSilent = (deployment: Deployment): boolean =>
  seemsSilent(deployment, foundSilentAt.get(deployment.id) ?? -Infinity);

export const isSilenceUnconfirmed = (deployment: Deployment, now: number): boolean =>
  seemsSilent(deployment, now) && !isSilent(deployment);

export interface Liveness {
  /** Its status, or `silent` if it has missed a heartbeat, `stopping` if asked to, or what keeps it from starting. */
  readonly state:
    Deployment['status'] | 'silent' | 'stopping' | 'unattended' | 'backlogged' | 'unapproved' | 'locked';
  readonly progress: string | null;
  /** Since its last heartbeat, or since it began to wait for an orchestrator. */
  readonly quietMs: number;
  /** Until it is abandoned unless heard from. Null if it has no deadline. */
  readonly leftMs: number | null;
}

export function livenessOf(deployment: Deployment, now: number): Liveness {
  const { status, expiresAt, leaseSeconds, workers, waitingFor } = deployment;
  const { heardAt, heartbeat } = lastHeard(deployment);
  const deadline = heartbeat ? heardAt + leaseSeconds * 1000 : expiresAt && Date.parse(expiresAt);

  let state: Liveness['state'] = status;
  if (waitingFor === 'approval') state = 'unapproved';
  if (waitingFor === 'lock') state = 'locked';
  if (status === 'claimed' && workers === 'busy') state = 'backlogged';
  if (status === 'claimed' && workers === 'none' && now - heardAt > PICK_UP_MS) state = 'unattended';
  if (status === 'running' && deployment.cancelRequested) state = 'stopping';
  if (isSilent(deployment)) state = 'silent';
  return {
    state,
    progress: heartbeat?.progress ?? deployment.progress,
    quietMs: Math.max(0, now - heardAt),
    leftMs: deadline ? Math.max(0, deadline - now) : null,
  };
}
