import type { Erasure, EventData, Freeze, Policy, TokenInfo } from '../contract/index.js';
import { prefixOf } from './control-decider.js';
import { type ControlState, unfinishedFreezes } from './control.js';
import { type CommandContext, type ControlEvent, createEvent } from './events.js';
import { matchesPattern } from './patterns.js';
import { ADMIN_PRINCIPAL, presentTokens } from './tokens.js';

/*
 * The tokens, freezes and policies that end with an erased project, so that none reaches the next project of its name.
 * They are in the control stream, and no append spans two streams. So the erasure lists them, and they are ended
 * afterwards. What is made for the next project meanwhile is not in the list, and stays.
 */

export type Ended = NonNullable<EventData<'ProjectErased'>['ended']>;

export const NOTHING_ENDED: Ended = { tokens: [], freezes: [], policies: [] };

/** Each revocation looks through all tokens, and holds up the replica meanwhile. */
const EVENTS_PER_APPEND = 100;

/** A freeze or a policy of any other admin stays, since it may be there to keep the name from being deployed. */
export function endingWith(state: ControlState, project: string, now: number): Ended {
  const all = presentTokens(state);
  const tokens = all.filter(({ projects }) => projects?.includes(project));
  const owners = principalsOf(tokens);
  const admins = principalsOf(all.filter(({ role }) => role === 'admin')).add(ADMIN_PRINCIPAL);
  const isDeployers = ({ name, by }: Freeze): boolean =>
    name.startsWith(prefixOf({ name: by })) && !admins.has(by);
  return {
    tokens: tokens.map(({ createdAt }) => createdAt),
    freezes: unfinishedFreezes(state, now)
      .filter((freeze) => freeze.project === project && (owners.has(freeze.by) || isDeployers(freeze)))
      .map(({ setAt }) => setAt),
    policies: state.policies.items
      .filter((policy) => policy.project === project && owners.has(policy.by))
      .map(({ revision }) => revision),
  };
}

/** Whether `ended` lists anything that `earlier` does not. */
export function endsMoreThan(ended: Ended, earlier: Ended = NOTHING_ENDED): boolean {
  return (['tokens', 'freezes', 'policies'] as const).some((kind) => {
    const known = new Set<unknown>(earlier[kind]);
    return ended[kind].some((each) => !known.has(each));
  });
}

export function losesProject({ projects, createdAt }: TokenInfo, project: string, ended: Ended): boolean {
  return projects !== null && projects.includes(project) && ended.tokens.includes(createdAt);
}

/** The next events that end what an erasure lists. There are none once all of it has ended. */
export function endProjectAccess(
  state: ControlState,
  project: string,
  ended: Ended,
  context: CommandContext,
): ControlEvent[] {
  const revocations = presentTokens(state)
    .filter((token) => losesProject(token, project, ended))
    .map(({ name, projects }) =>
      createEvent(
        context,
        'TokenRevoked',
        projects!.every((pattern) => pattern === project) ? { name } : { name, onlyFor: project },
      ),
    );
  const lifts = unfinishedFreezes(state, context.now)
    .filter((freeze) => isEndedFreeze(freeze, project, ended))
    .map(({ name }) => createEvent(context, 'FreezeLifted', { name }));
  const removals = state.policies.items
    .filter((policy) => isEndedPolicy(policy, project, ended))
    .map(({ name, environment }, index) => {
      const revision = state.policies.revision + index + 1;
      return createEvent(context, 'PolicyRemoved', { name, revision, project, environment });
    });
  return [...revocations, ...lifts, ...removals].slice(0, EVENTS_PER_APPEND);
}

/** What will apply to a new project of the name, besides that which applies to every project. */
export function remainingAfter(
  state: ControlState,
  project: string,
  ended: Ended,
  now: number,
): Required<Erasure['remaining']> {
  const fits = (pattern: string): boolean => pattern !== '*' && matchesPattern(pattern, project);
  const stillFits = (token: TokenInfo): boolean | undefined =>
    token.projects?.some(
      (pattern) => fits(pattern) && !(pattern === project && losesProject(token, project, ended)),
    );
  const names = (items: readonly { name: string }[]): string[] => items.map(({ name }) => name).sort();
  return {
    tokens: names(presentTokens(state).filter(stillFits)),
    freezes: names(
      unfinishedFreezes(state, now).filter(
        (each) => fits(each.project) && !isEndedFreeze(each, project, ended),
      ),
    ),
    policies: names(
      state.policies.items.filter((each) => fits(each.project) && !isEndedPolicy(each, project, ended)),
    ),
  };
}

function isEndedFreeze(freeze: Freeze, project: string, ended: Ended): boolean {
  return freeze.project === project && ended.freezes.includes(freeze.setAt);
}

function isEndedPolicy(policy: Policy, project: string, ended: Ended): boolean {
  return policy.project === project && ended.policies.includes(policy.revision);
}

/** A token that is named like a team or a provider's principal acts as `token:NAME`. */
function principalsOf(tokens: readonly TokenInfo[]): Set<string> {
  return new Set(tokens.flatMap(({ name }) => [name, `token:${name}`]));
}
