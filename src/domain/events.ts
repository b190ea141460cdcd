import type {
  ControlEventType,
  EnvironmentEventType,
  EventData,
  EventType,
  LockEventType,
} from '../contract/index.js';
import type { CallerIdentity } from './persons.js';
import { isoTime } from './time.js';

/* How events are stored. What each kind of event holds is defined in `src/contract/events.ts`. */

/**
 * The format of the events that this release writes. Events of a later one are refused, never guessed at.
 * Format 1 was decided without counters, and its sequences keep the meaning that they had: see `order.ts`.
 * Raise `VIEWS_VERSION` with it: that stops older replicas from folding, and so from quarantining, the new events.
 */
export const FORMAT_VERSION = 2;
export type FormatVersion = 1 | typeof FORMAT_VERSION;

/** The principal of what time causes, such as an abandonment or a waiter's turn. */
export const SYSTEM_PRINCIPAL = 'shiplock';

export const CONTROL_STREAM = 'control';
export const LOCKS_STREAM = 'locks';
export const projectStream = (project: string): string => `project-${project}`;
export const slugStream = (slug: string): string => `slug-${slug}`;

/** Hashes that decisions need and readers never see. */
export interface Secrets {
  readonly tokenHash?: string;
  readonly key?: RequestKey;
}

/** The hash of an `Idempotency-Key`, and a hash of the request that it came with. */
export interface RequestKey {
  readonly hash: string;
  readonly fingerprint: string;
  /** With the key itself, it gives the claim token again. Format 1 has none, and used the API token. */
  readonly salt?: string;
}

export interface ClockShift {
  /** The sum of the clock's steps so far. Absent for 0. See `steady-time.ts`. */
  readonly clockShiftMs?: number;
}

/** When a command is decided, and for whom. */
export interface CommandContext extends ClockShift {
  readonly now: number;
  readonly requestId: string;
  readonly principal: string;
  /** Events do not store it. A request records its own part: see `requesterOf`. */
  readonly caller?: CallerIdentity;
}

type Subject<Type extends EventType> = Type extends EnvironmentEventType
  ? { readonly project: string; readonly environment: string }
  : { readonly project: Type extends ControlEventType ? null : string; readonly environment: null };

interface Envelope extends ClockShift {
  readonly v: FormatVersion;
  /** ISO 8601 in UTC, so that times sort as text. */
  readonly at: string;
  readonly requestId: string;
  readonly principal: string;
  readonly secrets?: Secrets;
  /** The end of an outage, on events decided while its grace could matter. Replay needs it to decide the same. */
  readonly resumedAt?: string;
  /** On what time caused during a heartbeat: whose that was. Replay needs it where the heartbeat leaves no event. */
  readonly heartbeatOf?: string;
}

/** Events exactly as they are stored. */
export type EventOf<Types extends EventType> = {
  [Type in Types]: Envelope & Subject<Type> & { readonly type: Type; readonly data: EventData<Type> };
}[Types];

export type EnvironmentEvent = EventOf<EnvironmentEventType>;
export type ProjectEvent = EnvironmentEvent | EventOf<'SlugRetired' | 'LockTicketRetired' | 'ProjectErased'>;
export type LockEvent = EventOf<LockEventType>;
export type SlugEvent = EventOf<'SlugReserved' | 'SlugReleased'>;
export type ControlEvent = EventOf<ControlEventType>;
export type AnyEvent = EventOf<EventType>;

/** The events of the control stream that decisions depend on. A recovery's pause counts as a freeze. */
export const FREEZE_EVENT_TYPES = [
  'FreezeSet',
  'FreezeLifted',
  'RecoveryStarted',
  'RecoveryPauseExtended',
  'RecoveryPauseEnded',
] as const;

export function isEnvironmentEvent(event: AnyEvent): event is EnvironmentEvent {
  return event.environment !== null;
}

interface EventDetails extends Pick<Envelope, 'secrets' | 'resumedAt' | 'heartbeatOf'> {
  readonly project?: string;
  readonly environment?: string;
}

export function createEvent<Type extends EventType>(
  { now, clockShiftMs, requestId, principal }: CommandContext,
  type: Type,
  data: EventData<Type>,
  { project, environment, secrets, resumedAt, heartbeatOf }: EventDetails = {},
): EventOf<Type> {
  return {
    v: FORMAT_VERSION,
    type,
    at: isoTime(now),
    requestId,
    principal,
    project: project ?? null,
    environment: environment ?? null,
    data,
    secrets,
    resumedAt,
    heartbeatOf,
    clockShiftMs: clockShiftMs || undefined,
  } as AnyEvent as EventOf<Type>;
}
