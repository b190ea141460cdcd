import type { EnvironmentRef, LockEventType } from '../../contract/index.js';
import type { Conditions } from '../conditions.js';
import type { Decider, Decision } from '../decider.js';
import { type CommandContext, createEvent, type LockEvent } from '../events.js';
import type { LockReport, LockRequest } from './commands.js';
import { type LockConflict, lockQueue } from './queue.js';
import {
  areSameLocks,
  evolveLocks,
  isGranted,
  isSameEnvironment,
  type LockState,
  type LockTicket,
  type LockUser,
  NO_LOCKS,
} from './tickets.js';

/** Keeps an append small. The next command goes on with the rest. */
const GRANTS_PER_DECISION = 100;

export type LockCommand =
  /** For a request that is not recorded yet: grants its locks at once, or says what is in the way. */
  | ({ readonly type: 'acquire' } & EnvironmentRef & LockRequest)
  /** Brings an environment's tickets level with what its project's stream has shown. */
  | { readonly type: 'reconcile'; readonly report: LockReport }
  /** Only grants what can be granted, as every command does. */
  | { readonly type: 'advance' };

export interface LockContext extends CommandContext, Pick<Conditions, 'recovery'> {
  /** From `unticketedUsers`, under the policies and the recovery that are in force. */
  readonly unticketed: readonly LockUser[];
}

export interface LockAnswer {
  readonly state: LockState;
  /** The waiters that got their locks. Each one's environment is to be settled next. */
  readonly granted: readonly LockTicket[];
  /** An `acquire` gets one of these two. */
  readonly acquired?: LockTicket;
  readonly conflict?: LockConflict;
}

class LockDecision {
  readonly events: LockEvent[] = [];

  constructor(
    public state: LockState,
    readonly context: LockContext,
  ) {}

  /** Like a fence, a ticket's number is never given twice, even if the log has lost some. */
  get nextTicket(): number {
    return Math.max(this.state.lastTicket + 1, this.context.recovery?.fenceFloor ?? 0);
  }

  emit(
    type: LockEventType,
    { project, environment, ticket, deploymentId, locks }: EnvironmentRef & LockRequest & { ticket: number },
    revision?: number,
  ): void {
    const data = { ticket, environment, deploymentId, locks, revision };
    const event = createEvent(this.context, type, data, { project });
    this.state = evolveLocks(this.state, event);
    this.events.push(event);
  }
}

export const lockDecider: Decider<LockState, LockCommand, LockEvent, LockAnswer, LockContext> = {
  initialState: () => NO_LOCKS,
  evolve: evolveLocks,
  decide(before, command, context): Decision<LockState, LockEvent, LockAnswer> {
    const decision = new LockDecision(before, context);
    // What a report shows may have been lost in a recovery since.
    if (command.type === 'reconcile' && command.report.afterRecovery === context.recovery?.fenceFloor)
      reconcile(decision, command.report);

    const { grantable, conflictWith } = lockQueue(decision.state, context.unticketed);
    const granted = grantable.slice(0, GRANTS_PER_DECISION);
    for (const waiter of granted) decision.emit('LocksGranted', waiter);

    const conflict = command.type === 'acquire' ? conflictWith(command) : undefined;
    const acquired = command.type === 'acquire' && !conflict ? acquire(decision, command) : undefined;
    const { events, state } = decision;
    return { events, state, answer: { state, granted, acquired, conflict } };
  },
};

function acquire(decision: LockDecision, command: LockCommand & { type: 'acquire' }): LockTicket | undefined {
  const request = { ...command, ticket: decision.nextTicket };
  decision.emit('LocksRequested', request);
  decision.emit('LocksGranted', request);
  return decision.state.tickets.at(-1);
}

/** A report may be out of date. That can cost a waiter time, but never frees a lock that is in use. */
function reconcile(decision: LockDecision, report: LockReport): void {
  const { revision, retiredTicket, holderId, heldIds, waiter } = report;
  const own = (): LockTicket[] =>
    decision.state.tickets.filter((ticket) => isSameEnvironment(ticket, report));
  for (const ticket of own().filter(isGranted)) {
    if (heldIds.includes(ticket.deploymentId)) {
      if (ticket.status !== 'kept') decision.emit('LocksKept', ticket);
    } else if (ticket.ticket <= retiredTicket && ticket.deploymentId !== holderId) {
      decision.emit('LocksReleased', ticket);
    }
  }

  const queued = own().find((ticket) => !isGranted(ticket));
  if (queued?.revision !== undefined && queued.revision > revision) return;
  if (!waiter || own().some((ticket) => isGranted(ticket) && ticket.deploymentId === waiter.deploymentId)) {
    if (queued) decision.emit('LocksWithdrawn', queued);
  } else if (queued?.deploymentId !== waiter.deploymentId || !areSameLocks(queued.locks, waiter.locks)) {
    // The place is the environment's. Otherwise one whose waiters keep replacing each other would starve.
    const ticket = queued?.ticket ?? decision.nextTicket;
    decision.emit('LocksRequested', { ...report, ...waiter, ticket }, revision);
  }
}
