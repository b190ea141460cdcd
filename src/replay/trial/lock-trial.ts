import { environmentKey } from '../../collections/environment-key.js';
import type { LockSet } from '../../contract/index.js';
import { type DeploymentState, type LockConflict, lockQueue, type LockTicket } from '../../domain/index.js';

/** A deployment at the moment when it really got its claim. */
export interface Claimant {
  readonly deployment: DeploymentState;
  readonly locks: LockSet;
  readonly readyAt: number;
  /** How long it really kept the claim. */
  readonly heldMs: number;
  /** Whether it would be refused rather than wait. */
  readonly rejects: boolean;
}

interface Entry extends Claimant {
  /** The lock that first kept it back, or that kept back the one before it in its environment. */
  conflict?: LockConflict;
  /** Absent until it is the first of its environment. */
  ticket?: LockTicket;
  endsAt: number;
}

/** With no `delayMs`, it would have been refused. */
type OnBlocked = (claimant: Claimant, conflict: LockConflict, delayMs?: number) => void;

/** Lets past deployments queue for locks by the server's rule, each for as long as it really ran. */
export class LockTrial {
  /** By environment: the one that has or wants the claim, and then those behind it. */
  private readonly lines = new Map<string, Entry[]>();
  /** The first of each line, in order of arrival. */
  private readonly firsts = new Set<Entry>();
  private lastTicket = 0;
  private now = -Infinity;

  constructor(private readonly onBlocked: OnBlocked) {}

  /** Call it in order of `readyAt`, once `endNext` has ended all that end by then. */
  arrive(claimant: Claimant): void {
    const { deployment, locks, readyAt, rejects } = claimant;
    const { project, environment } = deployment;
    const key = environmentKey(deployment);
    const line = this.lines.get(key);
    if (!line && Object.keys(locks).length === 0) return;
    this.now = readyAt;
    const conflict = line
      ? line.at(-1)?.conflict
      : this.queue().conflictWith({ project, environment, locks });
    if (conflict && rejects) return this.onBlocked(claimant, conflict);
    const entry = { ...claimant, conflict, endsAt: Infinity };
    if (line) return void line.push(entry);
    this.lines.set(key, [entry]);
    this.request(entry);
    if (!conflict) this.grant(entry);
  }

  /** Ends the next deployment that is over by `time`, and says whether there was one. */
  endNext(time: number): boolean {
    let next: Entry | undefined;
    for (const entry of this.firsts) if (entry.endsAt < (next?.endsAt ?? Infinity)) next = entry;
    if (!next || next.endsAt > time) return false;
    this.now = next.endsAt;
    this.firsts.delete(next);
    const key = environmentKey(next.deployment);
    const line = this.lines.get(key) ?? [];
    line.shift();
    if (line[0]) this.request(line[0]);
    else this.lines.delete(key);
    const waiters = [...this.firsts].filter(({ endsAt }) => endsAt === Infinity);
    const grantable = new Set(waiters.length > 0 ? this.queue().grantable : []);
    for (const waiter of waiters) if (grantable.has(waiter.ticket!)) this.grant(waiter);
    return true;
  }

  /** For a trial that is cut short: those that still wait count with the delay that they have had so far. */
  stop(): void {
    for (const entry of [...this.lines.values()].flat()) if (entry.endsAt === Infinity) this.noteDelay(entry);
  }

  private queue(): ReturnType<typeof lockQueue> {
    const tickets = [...this.firsts].map(({ ticket }) => ticket!);
    return lockQueue({ lastTicket: this.lastTicket, tickets }, []);
  }

  private request(entry: Entry): void {
    const { id: deploymentId, project, environment, requestedAt } = entry.deployment;
    const request = { deploymentId, project, environment, locks: entry.locks, requestedAt };
    entry.ticket = { ticket: ++this.lastTicket, status: 'waiting', since: null, revision: 0, ...request };
    this.firsts.add(entry);
  }

  private grant(entry: Entry): void {
    entry.ticket = { ...entry.ticket!, status: 'holding' };
    entry.endsAt = this.now + entry.heldMs;
    this.noteDelay(entry);
  }

  private noteDelay(entry: Entry): void {
    if (entry.conflict && this.now > entry.readyAt)
      this.onBlocked(entry, entry.conflict, this.now - entry.readyAt);
  }
}
