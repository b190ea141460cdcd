import type { EventType } from '../../client/index.js';
import type { Tone } from '../ui/badge.js';

export const EVENTS: Record<EventType, [label: string, tone: Tone]> = {
  PublishRequested: ['Requested', 'neutral'],
  PublishRejected: ['Rejected', 'warning'],
  DeploymentQueued: ['Queued', 'neutral'],
  DeploymentClaimed: ['Claimed', 'active'],
  StartPostponed: ['Workers busy', 'neutral'],
  DeploymentStarted: ['Started', 'active'],
  DeploymentHeartbeat: ['Heartbeat', 'neutral'],
  DeploymentSucceeded: ['Succeeded', 'ok'],
  DeploymentFailed: ['Failed', 'danger'],
  DeploymentAbandoned: ['Abandoned', 'danger'],
  CancellationRequested: ['Asked to stop', 'warning'],
  DeploymentCancelled: ['Cancelled', 'neutral'],
  DeploymentSuperseded: ['Superseded', 'neutral'],
  LateResultReported: ['Late result', 'warning'],
  HoldReleased: ['Hold released', 'neutral'],
  SlugRetired: ['Slug retired', 'neutral'],
  SlugReserved: ['Slug reserved', 'neutral'],
  SlugReleased: ['Slug released', 'neutral'],
  FreezeSet: ['Freeze set', 'frozen'],
  FreezeLifted: ['Freeze lifted', 'frozen'],
  RecoveryStarted: ['Recovery began', 'danger'],
  RecoveryPauseEnded: ['Pause ended', 'frozen'],
  TokenCreated: ['Token created', 'neutral'],
  TokenRevoked: ['Token revoked', 'neutral'],
};
