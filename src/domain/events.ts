import type {
  ActiveFreeze,
  DeploymentStatus,
  Freeze,
  Kind,
  Metadata,
  OnConflict,
  Outcome,
  Outdated,
  Principal,
  RecoveryCause,
  RunBy,
} from '../contract/index.js';

/**
 * The format of the events that this release writes. Events of a later one are refused, never guessed at.
 * Format 1 was decided without counters, and its sequences keep the meaning that they had: see `order.ts`.
 * Raise `VIEWS_VERSION` with it: that stops older replicas from folding, and so from quarantining, the new events.
 */
export const FORMAT_VERSION = 2;
export type FormatVersion = 1 | typeof FORMAT_VERSION;

/** The principal of what time causes, such as an abandonment or a waiter's turn. */
export const SYSTEM_PRINCIPAL = 'shiplock';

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

/** An event exactly as it is stored. Times are ISO 8601 in UTC, so they sort as text. */
export interface Event<
  Type extends string,
  Data,
  Project extends string | null,
  Environment extends string | null,
> {
  readonly v: FormatVersion;
  readonly type: Type;
  readonly at: string;
  readonly requestId: string;
  readonly principal: string;
  readonly project: Project;
  readonly environment: Environment;
  readonly data: Data;
  readonly secrets?: Secrets;
  /** The end of an outage, on events decided while its grace could matter. Replay needs it to decide the same. */
  readonly resumedAt?: string;
  /** The sum of the clock's steps before it, unless that is 0. See `steady-time.ts`. */
  readonly clockShiftMs?: number;
}

/** A request with its choices fixed. */
export interface PublishRequest {
  readonly arrivedAt: string;
  readonly runBy: RunBy;
  readonly kind: Kind;
  readonly onConflict: OnConflict;
  readonly leaseSeconds: number;
  readonly version?: string;
  readonly actor?: string;
  readonly source?: string;
  readonly runUrl?: string;
  readonly slug?: string;
  /** The reservation of `slug` that the request relies on. Absent when another project owns it. */
  readonly slugGeneration?: number;
  readonly metadata?: Metadata;
  readonly sequence?: number;
  readonly counter?: string;
  readonly override?: string;
  readonly debounceSeconds?: number;
  readonly maxRunSeconds?: number;
  readonly startTimeoutSeconds?: number;
  readonly holdOnAbandon?: boolean;
  /** For a rollback: whether it named its target. Format 1 has only `rollbackTo`. */
  readonly rollback?: 'default' | 'named';
  /** Absent from a rollback that was rejected before it had a target. */
  readonly rollbackTo?: string;
  /** Why it rolls back. */
  readonly reason?: string;
  /** The `fenceFloor` of the latest recovery before it, if there was one. */
  readonly afterRecovery?: number;
}

export type RejectionCode =
  'publish_in_progress' | 'slug_taken' | 'outdated' | 'environment_frozen' | 'queue_full';

/** The deployment in a rejected request's way, as it was at that moment. */
export interface Blocker {
  readonly deploymentId: string;
  readonly status: DeploymentStatus;
  readonly version: string | null;
  readonly actor: string | null;
  readonly lastHeartbeatAt: string | null;
  readonly expiresAt: string | null;
}

export type AbandonReason = 'silent' | 'never_started' | 'forced';

interface About {
  readonly deploymentId: string;
}

interface Result extends About {
  readonly error?: string;
  readonly url?: string;
}

export interface EnvironmentEventData {
  /** `deploymentId` is null when the request is rejected. The outcome is always the next event. */
  PublishRequested: PublishRequest & { readonly deploymentId: string | null };
  PublishRejected: {
    readonly code: RejectionCode;
    readonly blockedBy?: Blocker;
    readonly freeze?: ActiveFreeze;
    readonly outdated?: Outdated;
  };
  /** `waitingSince` is when the first of the waiters that this one replaces came, and starts its debounce. */
  DeploymentQueued: About & { readonly waitingSince: string };
  DeploymentClaimed: About & { readonly fence: number; readonly runBy: RunBy };
  /** Its start timeout has passed, but a worker that covers it is alive and only busy. The timeout begins again. */
  StartPostponed: About;
  DeploymentStarted: About & { readonly holder: string };
  DeploymentHeartbeat: About & { readonly progress?: string };
  DeploymentSucceeded: Result;
  DeploymentFailed: Result;
  /** With a `reason` it was cancelled before anyone ran it; without, its own token reported the outcome. */
  DeploymentCancelled: Result & { readonly reason?: string };
  CancellationRequested: About & { readonly reason: string };
  DeploymentSuperseded: About & { readonly reason: 'replaced' | 'outdated'; readonly supersededBy: string };
  DeploymentAbandoned: About & { readonly reason: AbandonReason; readonly note?: string };
  LateResultReported: Result & { readonly outcome: Outcome; readonly kind: Kind };
  HoldReleased: About & { readonly note: string };
}

interface Reservation {
  readonly slug: string;
  readonly generation: number;
}

export interface ControlEventData {
  FreezeSet: Omit<Freeze, 'by' | 'setAt' | 'allowRollbacks'> & { readonly allowRollbacks?: boolean };
  FreezeLifted: { readonly name: string };
  TokenCreated: Principal;
  TokenRevoked: { readonly name: string };
  RecoveryStarted: {
    readonly cause: RecoveryCause;
    /** What was noticed, or the operator's reason. */
    readonly detail: string;
    /** The lowest fence from now on. */
    readonly fenceFloor: number;
    /** The shortest pause: the default lease. */
    readonly pauseSeconds: number;
  };
  /** `project` and `environment` are patterns. */
  RecoveryPauseEnded: { readonly project: string; readonly environment: string; readonly reason: string };
}

type EventsOf<Data, Project extends string | null, Environment extends string | null> = {
  [Type in keyof Data & string]: Event<Type, Data[Type], Project, Environment>;
}[keyof Data & string];

export type EnvironmentEvent = EventsOf<EnvironmentEventData, string, string>;

/** `SlugRetired` is the project's promise not to use a reservation again, made before it is released. */
export type ProjectEvent = EnvironmentEvent | EventsOf<{ SlugRetired: Reservation }, string, null>;
export type SlugEvent = EventsOf<{ SlugReserved: Reservation; SlugReleased: Reservation }, string, null>;
export type ControlEvent = EventsOf<ControlEventData, null, null>;
export type AnyEvent = ProjectEvent | SlugEvent | ControlEvent;

export type EventOf<Type extends AnyEvent['type']> = Extract<AnyEvent, { type: Type }>;

export function isEnvironmentEvent(event: AnyEvent): event is EnvironmentEvent {
  return event.environment !== null;
}
