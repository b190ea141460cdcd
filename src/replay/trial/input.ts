import type { NamedPolicy } from '../../contract/index.js';
import type { DeploymentState } from '../../domain/index.js';

export interface TrialInput {
  readonly policies: readonly NamedPolicy[];
  /** The stored policies that would remain. Only their use of the locks that `policies` name counts. */
  readonly others: readonly NamedPolicy[];
  /** Oldest first. Those before `firstTried` only say which versions had succeeded. */
  readonly deployments: readonly DeploymentState[];
  readonly firstTried: number;
  readonly since: number;
  readonly until: number;
  /** Whether requests of the period that was asked for are left out. */
  readonly isPartial: boolean;
  /** Whether there is history before `deployments`. */
  readonly hasEarlier: boolean;
  /** Whether deployments that could have the same locks are hidden from the trial. */
  readonly isNarrowed: boolean;
  /** The teams that a worker has, or undefined if they are not known. */
  readonly teamsOf: (principal: string) => readonly string[] | undefined;
}
