import { groupBy } from '../collections/group-by.js';
import type {
  ActiveFreeze,
  Approval,
  DeploymentStatus,
  Freeze,
  LockSet,
  Outcome,
  Outdated,
  PolicyDenial,
  PublishRequest,
  RollbackTarget,
} from '../contract/index.js';
import type {
  EnvironmentEvent,
  EnvironmentState,
  EventOf,
  FREEZE_EVENT_TYPES,
  PolicyEvent,
  PolicySet,
  Recovery,
} from '../domain/index.js';
import type { Reading } from './logs/reading.js';

/* Every time here is in milliseconds since the epoch. */

/** What became of one request. */
export interface Run {
  status: DeploymentStatus | 'rejected';
  /** The HTTP status of Shiplock's answer. Another system's logs have none. */
  answer?: number;
  queuedAt?: number;
  claimedAt?: number;
  /** When its start was first put off, because its worker was busy. */
  postponedAt?: number;
  startedAt?: number;
  cancelRequestedAt?: number;
  /** The last sign of life of a deployment that then fell silent for good. */
  silentFrom?: number;
  /** Absent while it is still open when the incident ends. */
  endedAt?: number;
  /** The code of its rejection, or why it was abandoned, superseded or cancelled. */
  reason?: string;
  error?: string;
  /** The deployment that it was refused for or had to wait for; `number` is its lane, if it has one. */
  blocker?: { deploymentId: string; number?: number; status?: DeploymentStatus; heardAt?: number };
  freeze?: ActiveFreeze;
  outdated?: Outdated;
  /** Why a policy refused it, or cancelled it later. */
  denial?: PolicyDenial;
  approval?: Approval;
  /** When it needed no more approvals. */
  approvedAt?: number;
  /** The rules that only its override let it pass. */
  overridden?: Omit<PolicyDenial, 'detail'>[];
  /** The lock that it was refused for. */
  busyLock?: string;
  /** Those that it got with its claim, and when it asked for them. */
  locks?: LockSet;
  locksRequestedAt?: number;
  /** For a rollback. Under another policy, the default target can be another. */
  rollbackTarget?: RollbackTarget;
  /** The lane that replaced it. */
  supersededBy?: number;
  lateResult?: { at: number; outcome: Outcome };
  holdReleasedAt?: number;
  /** Intervals in which its holder missed heartbeats and then came back. */
  stalls?: { from: number; until: number }[];
  /** The lane that was still running when this one started. */
  overlaps?: number;
  /** It was reported as a failure although its version worked. */
  falseFailure?: boolean;
  /** For a false failure: the overlapping lane in which the same version succeeded. */
  workedIn?: number;
}

/** One request of an incident. */
export interface IncidentRequest {
  /** From 1, in order of arrival. */
  readonly number: number;
  readonly at: number;
  readonly project: string;
  readonly environment: string;
  readonly requestId: string;
  readonly deploymentId: string;
  /** Another system's logs have none. */
  readonly principal?: string;
  readonly request: Omit<PublishRequest, 'arrivedAt'>;
  /** It was waiting or running already when the export begins. */
  readonly carriedOver?: boolean;
  readonly observed: Run;
}

export type FreezeEvent = EventOf<(typeof FREEZE_EVENT_TYPES)[number]>;
export type RestrictionEvent = FreezeEvent | PolicyEvent;
export type IncidentEvent = EnvironmentEvent | RestrictionEvent;

/** How far the time of such an event can be from the moment at which a replica begins to decide by it. */
export const FREEZE_LAG_MS = 10_000;

/** What those events add up to. */
export interface Restrictions {
  readonly freezes: readonly Freeze[];
  readonly recovery: Recovery | null;
  /** Absent for none. */
  readonly policies?: PolicySet;
}

/** What Shiplock itself recorded of one project between two times. */
export interface Recording extends Restrictions {
  readonly project: string;
  /** The last fence of an erased project of this name. */
  readonly erasedFence?: number;
  readonly since: number;
  readonly until: number;
  readonly environments: readonly EnvironmentState[];
  readonly events: readonly IncidentEvent[];
}

export interface Incident {
  /** Text above the header, such as a title. */
  readonly notes: readonly string[];
  /** What had to be assumed to read it. */
  readonly assumptions: readonly string[];
  readonly requests: readonly IncidentRequest[];
  /** How long a deploy is taken to last where the input does not say. */
  readonly typicalMs: number;
  /** Only for another system's log. */
  readonly reading?: Reading;
  /** Only for an export. */
  readonly recording?: Recording;
}

/** Format 1 marks a rollback only by its target, and one that was refused may have none. */
export function isRollback({ rollback, rollbackTo }: IncidentRequest['request']): boolean {
  return (rollback ?? rollbackTo) !== undefined;
}

/** A list for each environment. */
export function byEnvironment<Item extends Pick<IncidentRequest, 'project' | 'environment'>>(
  items: readonly Item[],
): Item[][] {
  const byProject = [...groupBy(items, ({ project }) => project).values()];
  return byProject.flatMap((inProject) => [...groupBy(inProject, ({ environment }) => environment).values()]);
}

/** The median of the durations that are known, or a minute. */
export function typicalDuration(runs: readonly Run[]): number {
  const known = runs.filter(({ status }) => status === 'succeeded' || status === 'failed');
  const durations = known.map(({ startedAt = NaN, endedAt = NaN }) => endedAt - startedAt);
  const sorted = durations.filter(Number.isFinite).sort((left, right) => left - right);
  return sorted[Math.floor(sorted.length / 2)] ?? 60_000;
}
