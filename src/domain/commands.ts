import type {
  ActiveFreeze,
  Outcome,
  Outdated,
  PolicyDenial,
  PublishRequest,
  RejectionCode,
  RollbackTarget,
} from '../contract/index.js';
import type { Conditions } from './conditions.js';
import type { DeploymentState } from './deployment.js';
import type { CommandContext } from './events.js';
import type { LockAttempt, LockReport, NeedsLocks, SettleLocks } from './locks/commands.js';
import type { PresentedKey, UsedKey } from './request-keys.js';

export interface ProjectContext extends CommandContext, Conditions {
  /** Gives an ended deployment that the state no longer holds: null if there is none, undefined if that is not known yet. */
  readonly findEnded: (wanted: WantedDeployment) => DeploymentState | null | undefined;
  /** The bytes of a project's state that one principal may fill. Default, no limit. */
  readonly memoryPerPrincipal?: number;
}

/** The caller mints ids and tokens, and passes hashes, so that deciding needs no randomness. */
export interface Publish {
  readonly type: 'publish';
  readonly environment: string;
  readonly request: PublishRequest;
  readonly deploymentId: string;
  readonly tokenHash?: string;
  readonly key?: PresentedKey;
  /** Given after the answer `needsLocks`. */
  readonly lockAttempt?: LockAttempt;
}

export interface Rollback extends Omit<Publish, 'type'> {
  readonly type: 'rollback';
  readonly to?: string;
  readonly toVersion?: string;
}

export interface Start {
  readonly type: 'start';
  readonly deploymentId: string;
  readonly holder: string;
  readonly tokenHash: string;
  readonly key?: PresentedKey;
}

export interface Heartbeat {
  readonly type: 'heartbeat';
  readonly deploymentId: string;
  readonly tokenHash: string;
  readonly progress?: string;
}

export interface Complete {
  readonly type: 'complete';
  readonly deploymentId: string;
  readonly tokenHash: string;
  readonly outcome: Outcome;
  readonly error?: string;
  readonly url?: string;
}

export interface Intervention {
  readonly type: 'cancel' | 'forceRelease';
  readonly deploymentId: string;
  readonly reason: string;
}

export interface Review {
  readonly type: 'approve' | 'decline';
  readonly deploymentId: string;
  readonly reason?: string;
}

/** Lets time take its course in one environment. */
export interface Advance {
  readonly type: 'advance';
  readonly environment: string;
}

/** `retireSlug` gives up a reservation; `checkSlug` only asks whether it has been given up. */
export interface SlugUse {
  readonly type: 'retireSlug' | 'checkSlug';
  readonly slug: string;
  readonly generation: number;
}

export type DeploymentCommand = Start | Heartbeat | Complete | Intervention | Review;
export type Command = Publish | Rollback | DeploymentCommand | Advance | SettleLocks | SlugUse;

export type RefusalCode =
  | RejectionCode
  | 'not_found'
  | 'claim_lost'
  | 'already_started'
  | 'not_claimed'
  | 'idempotency_key_reused'
  | 'slug_in_use'
  | 'no_rollback_target'
  | 'nothing_to_promote'
  | 'no_approval_needed'
  | 'memory_limit';

export interface Refused {
  readonly kind: 'refused';
  readonly code: RefusalCode;
  /** The deployment in the way, or the one addressed. */
  readonly deployment?: DeploymentState;
  readonly freeze?: ActiveFreeze;
  /** Its deployment is also in `deployment` only while that is active. */
  readonly outdated?: Outdated;
  readonly sameVersion?: boolean;
  /** The lock that is busy. */
  readonly lock?: string;
  readonly denial?: PolicyDenial;
  /** Why the environment that `from` names has nothing to promote. */
  readonly noSource?: 'nothing_live' | 'uncertain' | 'changing' | 'other_version';
  /** Why a rollback has no target. */
  readonly noTarget?: 'not_a_success' | 'no_earlier_version' | 'after_recovery';
  readonly choices?: readonly RollbackTarget[];
  /** For `slug_in_use` by a live deployment, which the state does not hold whole. */
  readonly liveId?: string;
}

export interface Accepted {
  readonly kind: 'accepted';
  readonly deployment: DeploymentState;
  readonly queuePosition: number | null;
  /** The key of the earlier request that this one repeats. */
  readonly repeats?: UsedKey;
  /** For an intervention or a review: whether the deployment was past the point at which it could act. */
  readonly tooLate?: boolean;
}

/** An ended deployment, or the newest success of a version. */
export type WantedDeployment =
  { readonly id: string } | { readonly environment: string; readonly version: string };

export type Answer =
  | Accepted
  | Refused
  | { readonly kind: 'done' }
  | NeedsLocks
  | LockReport
  /** Look this deployment up, and decide again with a `findEnded` that gives it. */
  | { readonly kind: 'needsDeployment'; readonly wanted: WantedDeployment }
  /** The slug's reservation has been given up. Finish releasing it, reserve it anew and decide again. */
  | { readonly kind: 'slugRetired' };

export function refused(code: RefusalCode, deployment?: DeploymentState): Refused {
  return { kind: 'refused', code, deployment };
}
