import { stringify } from 'safe-stable-stringify';
import type { Deployment, Metadata, PriorSuccess } from '../contract/index.js';
import type { FormatVersion } from './events.js';

/** The shift with which each of a deployment's times was set. `notBefore` shares that of `waitingSince`. */
export interface DeploymentShifts {
  readonly expiresAt?: number;
  readonly startedAt?: number;
  readonly waitingSince?: number;
  readonly endedAt?: number;
}

export interface ShownNumber {
  /** Its counter. */
  readonly name: string | null;
  /** The highest that any request has carried, whatever became of it. */
  readonly highestShown: number;
}

/** A deployment with what only decisions need. It leaves the server through `publicDeployment` alone. */
export interface DeploymentState extends Readonly<Deployment> {
  readonly internal: {
    readonly tokenHash?: string;
    /** The principal that started it, where that is an orchestrator. */
    readonly startedBy?: string;
    /** The format of its request, unless that is the present one. */
    readonly format?: FormatVersion;
    readonly slugGeneration?: number;
    /** Whether its request set `startTimeoutSeconds`, which no busy worker then prolongs. */
    readonly hasOwnStartTimeout?: true;
    readonly afterRecovery?: number;
    /** For a claim with locks: when it asked for them. */
    readonly locksRequestedAt?: string;
    /** When its debounce began. */
    readonly waitingSince?: string;
    readonly shifts?: DeploymentShifts;
    /** For a rollback: the numbers that had been shown, and the deploys that were waiting, when it was asked for. */
    readonly outdates?: { readonly numbers: readonly ShownNumber[]; readonly waiterIds: readonly string[] };
    /** From its request, for the checks at its grant. */
    readonly priorSuccesses?: readonly PriorSuccess[];
    readonly metadataChecksum?: number;
    readonly targetFence?: number;
    readonly hasOtherMetadata?: true;
    /** How many requests for approval the environment had had before it. That places it among them. */
    readonly approvalsBefore?: number;
    /** In steady time. */
    readonly approvalDueAt?: number;
    /** The holds that a policy asked for. */
    readonly byPolicy?: { readonly holdOnAbandon?: true; readonly holdOnFailure?: true };
    /** The latest of its `ActionDenied` events. */
    readonly denied?: readonly { readonly action: string; readonly principal: string }[];
    /** Set where `metadata` has been left out to save memory: the revision of the request, which has it. */
    readonly metadataAt?: number;
  };
}

export function publicDeployment({ internal, ...deployment }: DeploymentState): Deployment {
  return deployment;
}

export function hasEnded(deployment: Deployment): boolean {
  return deployment.endedAt !== null;
}

/** A deploy in the narrow sense. A rollback has the kind `deploy` too, but follows rules of its own. */
export function isPlainDeploy({ kind, rollbackTo }: Pick<Deployment, 'kind' | 'rollbackTo'>): boolean {
  return kind === 'deploy' && rollbackTo === null;
}

/** Whether it can change what is live. */
export function changesTarget({ kind }: Pick<Deployment, 'kind'>): boolean {
  return kind !== 'task';
}

export function isSameMetadata(left: Metadata | null | undefined, right: Metadata | null): boolean {
  return stringify(left ?? {}) === stringify(right ?? {});
}

/** FNV-1a, and nothing for no metadata. It can be forged, so it is only for what was asked before there was a rule. */
export function metadataChecksum(metadata: Metadata | undefined): number | undefined {
  const text = metadata && stringify(metadata);
  if (text === undefined || text === '{}') return undefined;
  let sum = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) sum = Math.imul(sum ^ text.charCodeAt(index), 0x01000193);
  return sum;
}

/** Whether this principal began the work, and has its claim token. */
export function isHeldWith(
  { internal, principal }: DeploymentState,
  caller: string,
  tokenHash: string,
): boolean {
  return internal.tokenHash === tokenHash && (internal.startedBy ?? principal) === caller;
}

export function heartbeatSeconds(deployment: Deployment): number {
  return deployment.leaseSeconds / 10;
}
