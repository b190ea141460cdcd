import type { EnvironmentRef, LockSet } from '../../contract/index.js';
import type { Answer, Publish, Rollback } from '../commands.js';
import type { LockAttempt, LockReport, NeedsLocks, SettleLocks } from './commands.js';
import type { LockAnswer, LockCommand } from './decider.js';
import type { LockConflict } from './queue.js';
import { isGranted, isSameEnvironment, type LockState, type LockTicket } from './tickets.js';

/*
 * The order of writes. Each function yields one command at a time and is given its answer, so the server, a replay and
 * a test all run the same steps. They may stop after any write: `settleLocks` finishes whatever is left, and
 * `unsettledEnvironments` says where it is needed.
 */

export type LockWrite =
  | {
      readonly stream: 'project';
      readonly project: string;
      readonly command: Publish | Rollback | SettleLocks;
    }
  | { readonly stream: 'locks'; readonly command: LockCommand };

export type LockSteps<Result> = Generator<LockWrite, Result, Answer | LockAnswer>;

function* inProject(project: string, command: Publish | Rollback | SettleLocks): LockSteps<Answer> {
  return (yield { stream: 'project', project, command }) as Answer;
}

function* inLocks(command: LockCommand): LockSteps<LockAnswer> {
  return (yield { stream: 'locks', command }) as LockAnswer;
}

/**
 * Shows an environment its grants, and the stream of locks what became of them. Run it after each change to the
 * environment, and for each waiter that an answer names as `granted`. `known` may be out of date. `givenUp` is a
 * ticket that its own request has no more use for.
 */
export function* settleLocks(
  place: EnvironmentRef,
  known: LockState,
  givenUp?: LockTicket,
): LockSteps<LockAnswer> {
  const grants = known.tickets
    .filter((ticket) => isGranted(ticket) && isSameEnvironment(ticket, place))
    .map((ticket) => (ticket.ticket === givenUp?.ticket ? { ...ticket, reservedUntil: undefined } : ticket));
  const report = yield* inProject(place.project, {
    type: 'settleLocks',
    environment: place.environment,
    grants,
  });
  return yield* inLocks({ type: 'reconcile', report: report as LockReport });
}

/** Goes on with a publish or a rollback that was answered `needsLocks`. A refusal over a lock comes with its `conflict`. */
export function* requestWithLocks(
  project: string,
  command: Publish | Rollback,
  needs: NeedsLocks,
): LockSteps<{ answer: Answer; conflict?: LockConflict }> {
  const { environment, deploymentId } = command;
  const place = { project, environment };
  for (let answer: Answer = needs; ;) {
    const locks: LockSet = answer.locks;
    const { state, acquired, conflict } = yield* acquire({ type: 'acquire', ...place, deploymentId, locks });
    const lockAttempt: LockAttempt = conflict ? { busy: conflict.lock } : { grant: acquired! };
    answer = yield* inProject(project, { ...command, lockAttempt });

    const own =
      answer.kind === 'accepted' && answer.deployment.id === deploymentId ? answer.deployment : undefined;
    const isUnused = acquired !== undefined && !own?.internal.locksRequestedAt;
    // A waiter has its place before it is answered, so that requests in a row keep their order.
    if (isUnused || own?.waitingFor === 'lock') yield* settleLocks(place, state, acquired);
    if (answer.kind !== 'needsLocks') return { answer, conflict };
  }
}

/** A ticket can outlive its deployment for a moment, or by a crash. No one is refused because of such a ticket. */
function* acquire(command: LockCommand): LockSteps<LockAnswer> {
  const checked = new Set<number>();
  for (;;) {
    const answer = yield* inLocks(command);
    const user = answer.conflict?.user;
    if (user?.ticket === undefined || checked.has(user.ticket)) return answer;
    checked.add(user.ticket);
    yield* settleLocks(user, answer.state);
  }
}
