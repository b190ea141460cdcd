import { environmentKey } from '../../collections/environment-key.js';
import { groupBy } from '../../collections/group-by.js';
import type { LockSet } from '../../contract/index.js';
import type { AnyEvent } from '../../domain/index.js';
import type { Finding } from '../checker.js';
import type { Work } from '../client-history.js';
import { CONTROL_LAG_MS, steadyTime } from '../log-state.js';
import type { PolicyHistory, StoredPolicy, Subject } from './policy-history.js';

/** A deployment from its claim until its end, or until the release of a policy's hold. */
export interface LockUser extends Subject {
  readonly id: string;
  /** In steady time. */
  readonly claimedAt: number;
  /** `PolicyHistory.settled` at its claim. It was decided with every policy up to that. */
  readonly settled: number;
  readonly locks: LockSet;
}

export function locksNamedBy(policies: readonly StoredPolicy[]): LockSet {
  const named = policies.flatMap(({ locks = {} }) => Object.entries(locks));
  // The later entry wins.
  return Object.fromEntries([...named, ...named.filter(([, mode]) => mode === 'exclusive')]);
}

/** A lock that both name, and that one of them must have alone. */
export function contestedLock(left: LockSet, right: LockSet): string | undefined {
  return Object.keys(left).find(
    (name) => Object.hasOwn(right, name) && (left[name] === 'exclusive' || right[name] === 'exclusive'),
  );
}

/** Who has which lock, going by the claims and their policies rather than by the stream of locks. */
export class LockUsers {
  private readonly users = new Map<string, LockUser>();
  /** When each ticket that is out was granted. */
  private readonly grants = new Map<number, { readonly at: number; readonly settled: number }>();

  constructor(private readonly policies: PolicyHistory) {}

  record(event: AnyEvent): void {
    if (event.type === 'LocksGranted')
      this.grants.set(event.data.ticket, { at: steadyTime(event), settled: this.policies.settled });
    if (event.type === 'LocksReleased') this.grants.delete(event.data.ticket);
  }

  /** Says who is in the new user's way, if anyone. An environment is never in its own, so a repair can use a kept lock. */
  add(user: LockUser, ticket: number | undefined): string | undefined {
    this.users.set(user.id, user);
    if (Object.keys(user.locks).length === 0) return undefined;
    const grant = this.grants.get(ticket ?? -1) ?? { at: user.claimedAt, settled: user.settled };
    for (const rival of this.users.values()) {
      if (environmentKey(rival) === environmentKey(user)) continue;
      // It also has any lock that it has gained from a later policy, if the grant must have known of both.
      const mayHaveGained = rival.settled < grant.settled && grant.at - rival.claimedAt > CONTROL_LAG_MS;
      const gained = mayHaveGained ? locksNamedBy(this.policies.inForceSince(grant.settled, rival)) : {};
      const lock = contestedLock(user.locks, rival.locks) ?? contestedLock(user.locks, gained);
      if (lock) return `${rival.id} in ${rival.project} (${rival.environment}) had the lock "${lock}"`;
    }
    return undefined;
  }

  remove(id: string): void {
    this.users.delete(id);
  }

  removeProject(project: string): void {
    for (const user of this.users.values()) if (user.project === project) this.remove(user.id);
  }
}

/** Finds two clients that really worked at once under a lock that one of them had alone. */
export function firstLockOverlap(work: readonly Work[] = []): Finding | undefined {
  const uses = work.flatMap((spell) =>
    Object.entries(spell.locks ?? {}).map(([lock, mode]) => ({ ...spell, lock, mode })),
  );
  for (const [lock, spells] of groupBy(uses, (use) => use.lock)) {
    let open: typeof spells = [];
    for (const spell of spells.sort((left, right) => left.from - right.from)) {
      open = open.filter(
        ({ until, deploymentId }) => until > spell.from && deploymentId !== spell.deploymentId,
      );
      const rival = open.find(({ mode }) => mode === 'exclusive' || spell.mode === 'exclusive');
      if (rival) {
        const both = `${rival.deploymentId} and ${spell.deploymentId}`;
        return { message: `${both} both worked under the lock "${lock}" at ${spell.from}.` };
      }
      open.push(spell);
    }
  }
  return undefined;
}
