import type { EventData } from '../../contract/index.js';
import type { ProjectContext } from '../commands.js';
import type { Conditions } from '../conditions.js';
import { DecisionBuilder, type ProjectDecision } from '../decision-builder.js';
import type { EnvironmentForRules } from '../environment.js';
import { createEvent } from '../events.js';
import { grantFor } from '../grant.js';
import { environmentOf, evolve, type ProjectState } from '../project.js';
import { steadyNow } from '../steady-time.js';
import { lockWaiter, readyWaiter } from '../waiting.js';
import type { LockAttempt, LockGrant, LockNeeds, LockReport, NeedsLocks, SettleLocks } from './commands.js';
import { areSameLocks } from './tickets.js';

/* The project's side of locks. */

type Claim = EventData<'DeploymentClaimed'>;

export function lockNeeds(environment: EnvironmentForRules, conditions: Conditions): LockNeeds {
  return {
    holderId: environment.holder?.id,
    heldIds: environment.policyHolds?.map(({ deploymentId }) => deploymentId) ?? [],
    waiter: lockWaiter(environment, conditions),
  };
}

/** The claim as it is recorded under `grant`, if that is for this very claim and can still be cited. */
function citingGrant(
  { project, environment, context }: DecisionBuilder,
  claim: Claim,
  { ticket, deploymentId, locks, requestedAt }: LockGrant,
): Claim | undefined {
  const isValid =
    deploymentId === claim.deploymentId &&
    areSameLocks(locks, claim.locks ?? {}) &&
    ticket > project.retiredTickets.get(environment.name, 0) &&
    // The log may have lost a grant from before a recovery.
    ticket >= (context.recovery?.fenceFloor ?? 0);
  return isValid ? { ...claim, lockTicket: ticket, locksRequestedAt: requestedAt } : undefined;
}

/** What locks make of the claim that a new request would get at once. */
export function claimOnArrival(
  decision: DecisionBuilder,
  claim: Claim,
  attempt: LockAttempt | undefined,
): { readonly claim?: Claim; readonly busy?: string } | NeedsLocks {
  if (!claim.locks) return { claim };
  if (attempt && 'busy' in attempt) return attempt;
  const cited = attempt && citingGrant(decision, claim, attempt.grant);
  return cited ? { claim: cited } : { kind: 'needsLocks', locks: claim.locks };
}

function claimForWaiter(decision: DecisionBuilder, grants: readonly LockGrant[]): Claim | undefined {
  const { environment, context } = decision;
  const waiter = readyWaiter(environment, context);
  const due = waiter && grantFor(waiter, environment, context, decision.environmentOf);
  if (due?.type !== 'DeploymentClaimed') return undefined;
  return grants.map((grant) => citingGrant(decision, due.data, grant)).find(Boolean);
}

export function decideSettleLocks(
  before: ProjectState,
  { environment, grants }: SettleLocks,
  context: ProjectContext,
): ProjectDecision {
  const decision = new DecisionBuilder(before, environment, context);
  decision.advance();
  const claim = claimForWaiter(decision, grants);
  if (claim) {
    decision.emit('DeploymentClaimed', claim);
    decision.advance();
  }

  const advanced = decision.build({ kind: 'done' });
  const { name: project } = before;
  const needs = lockNeeds(environmentOf(advanced.state, environment), context);
  const unused = grants.filter(
    ({ deploymentId, reservedUntil = 0 }) =>
      reservedUntil <= steadyNow(context) &&
      deploymentId !== needs.holderId &&
      !needs.heldIds.includes(deploymentId),
  );
  const ticket = Math.max(0, ...unused.map((grant) => grant.ticket));
  const retirement =
    ticket > advanced.state.retiredTickets.get(environment, 0)
      ? [createEvent(context, 'LockTicketRetired', { environment, ticket }, { project })]
      : [];

  const state = retirement.reduce(evolve, advanced.state);
  const answer: LockReport = {
    kind: 'lockReport',
    project,
    environment,
    ...needs,
    revision: state.revision,
    retiredTicket: state.retiredTickets.get(environment, 0),
    afterRecovery: context.recovery?.fenceFloor,
  };
  return { events: [...advanced.events, ...retirement], state, answer };
}
