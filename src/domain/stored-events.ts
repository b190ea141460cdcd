import type { EventType } from '../contract/index.js';
import { type AnyEvent, FORMAT_VERSION } from './events.js';

export const CONTROL_STREAM = 'control';
export const projectStream = (project: string): string => `project-${project}`;
export const slugStream = (slug: string): string => `slug-${slug}`;

// The type makes the compiler check this list against both the domain's events and the contract's.
const knownTypes: Record<EventType, true> & Record<AnyEvent['type'], unknown> = {
  PublishRequested: true,
  PublishRejected: true,
  DeploymentQueued: true,
  DeploymentClaimed: true,
  StartPostponed: true,
  DeploymentStarted: true,
  DeploymentHeartbeat: true,
  DeploymentSucceeded: true,
  DeploymentFailed: true,
  DeploymentAbandoned: true,
  CancellationRequested: true,
  DeploymentCancelled: true,
  DeploymentSuperseded: true,
  LateResultReported: true,
  HoldReleased: true,
  SlugRetired: true,
  SlugReserved: true,
  SlugReleased: true,
  FreezeSet: true,
  FreezeLifted: true,
  TokenCreated: true,
  TokenRevoked: true,
  RecoveryStarted: true,
  RecoveryPauseEnded: true,
};

export class UnreadableEventError extends Error {
  override readonly name = 'UnreadableEventError';
}

/** Refuses an event that this release does not know: skipping one could hand out a claim that is held. */
export function readEvent(stored: { stream: string; revision: number; body: unknown }): AnyEvent {
  const { v, type } = (stored.body ?? {}) as { v?: unknown; type?: unknown };
  if ((v === 1 || v === FORMAT_VERSION) && typeof type === 'string' && Object.hasOwn(knownTypes, type)) {
    return stored.body as AnyEvent;
  }
  throw new UnreadableEventError(
    `Event ${stored.revision} of stream ${stored.stream} is a ${JSON.stringify(type)} of format ${JSON.stringify(v)}, ` +
      `which this release (format ${FORMAT_VERSION}) cannot read. Upgrade Shiplock.`,
  );
}
