import type { EnvironmentRef, EventData, Freeze, WorkerAvailability } from '../contract/index.js';
import type { ClockShift } from './events.js';
import type { PolicySet } from './policies/policy-set.js';

/** The latest recovery. See `recovery.ts`. */
export interface Recovery extends EventData<'RecoveryStarted'>, ClockShift {
  readonly at: string;
  /** The patterns for which an admin has ended the pause. */
  readonly pauseEndedFor: readonly EnvironmentRef[];
  /** The environments in which a forgotten holder may have a longer lease than the log knows of. */
  readonly pauseExtendedFor?: readonly EventData<'RecoveryPauseExtended'>[];
}

/** What a decision depends on besides its stream. */
export interface Conditions extends ClockShift {
  readonly now: number;
  /** When the control plane last came back from an outage; 0 for never. */
  readonly resumedAt: number;
  readonly freezes: readonly Freeze[];
  /** Absent for none. It stays the same object until a policy changes. */
  readonly policies?: PolicySet;
  readonly recovery?: Recovery | null;
  /** The last fence of an erased project of this name. `DecisionBuilder` takes it from the project's state. */
  readonly erasedFence?: number;
  /** Absent where it is not known, as for a past time. */
  readonly workersFor?: (environment: {
    readonly project: string;
    readonly name: string;
  }) => WorkerAvailability;
}
