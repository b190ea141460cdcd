import { isGranted, lockDecider } from '../../dist/src/domain/index.js';
import { CurrentConditions } from '../../dist/src/server/conditions/current-conditions.js';
import { LockWatch } from '../../dist/src/server/locks/lock-watch.js';
import { wrap } from './wrap.js';

/** Lets the rules see other policies than the stored ones. `seen` must give one object for as long as they stay the same. */
function withPolicies(seen: (stored: any, replica: object) => unknown) {
  wrap(CurrentConditions.prototype, 'get', function (this: object, get) {
    const conditions = get();
    return { ...conditions, policies: seen(conditions.policies, this) };
  });
}

/** Lets a new request for locks see only some of the tickets. */
function acquireSeeing(isSeen: (ticket: any) => boolean) {
  wrap(lockDecider, 'decide', (decide, state, command, context) => {
    if (command.type !== 'acquire') return decide(state, command, context);
    const { events, answer } = decide({ ...state, tickets: state.tickets.filter(isSeen) }, command, context);
    const after = events.reduce(lockDecider.evolve, state);
    return { events, state: after, answer: { ...answer, state: after } };
  });
}

/** The safeguards that only seeds with policies need. */
export const POLICY_MUTATIONS: Record<string, () => void> = {
  /** Decisions record their policies, but ignore what those say of deployers, approvals and earlier environments. */
  'policy-check'() {
    const weakened = new WeakMap<object, object>();
    withPolicies((stored) => {
      const items = () => stored.items.map(({ deployers, approvals, after, ...rest }: any) => rest);
      return weakened.get(stored) ?? weakened.set(stored, { ...stored, items: items() }).get(stored);
    });
  },

  /** A replica keeps the first policies that it has read. */
  'policy-refresh'() {
    const first = new WeakMap<object, object>();
    withPolicies((stored, replica) => {
      if (stored.items.length > 0 && !first.has(replica)) first.set(replica, stored);
      return first.get(replica) ?? stored;
    });
  },

  /** A new request gets its locks whoever has them. */
  'lock-check': () => acquireSeeing(() => false),

  /** A new request gets its locks whoever waits for them. */
  'lock-order': () => acquireSeeing(isGranted),

  /** A waiter holds on to its locks while it waits for the others. */
  'all-locks-at-once': () =>
    wrap(lockDecider, 'decide', (decide, state, command, context) => {
      const waiters = state.tickets.filter((ticket: any) => !isGranted(ticket));
      const holding = waiters.map(({ ticket, ...waiter }: any) => ({ ...waiter, status: 'holding' }));
      return decide(state, command, { ...context, unticketed: [...context.unticketed, ...holding] });
    }),

  /** No one looks for what a crash has left undone. */
  'lock-sweep': () => wrap(LockWatch.prototype, 'sweep', async () => {}),
};
