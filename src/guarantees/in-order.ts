import { deleteProject, environmentKey } from '../collections/environment-key.js';
import type { CheckerFactory } from './checker.js';
import { followsCurrentRules, kindOf, type LogEntry, type OpenDeployment } from './log-state.js';

/** A sequence number, and the deployment that it came from. */
interface Sequence {
  readonly sequence: number;
  readonly by: string;
}

/** By counter; `undefined` is the unnamed one. */
type Sequences = Map<string | undefined, Sequence>;

interface Order {
  /** The highest number that has started. */
  readonly started: Sequences;
  /** The highest number of any request, whatever became of it. */
  readonly shown: Sequences;
  /** The highest number that had been shown when a rollback, since granted, was asked for. */
  readonly rolledBack: Sequences;
  /** The latest deploy, rollback or destroy to start. */
  latest?: { readonly id: string } & Pick<OpenDeployment['request'], 'counter' | 'sequence'>;
}

/**
 * Within one counter, an older pipeline never starts after a newer one has, unless an admin overrides. Neither does
 * a re-run go over anything else, nor a pipeline from before a rollback undo it. Requests of format 1 were made under
 * weaker rules, so they are not judged and their numbers bind no others.
 */
export const inOrder: CheckerFactory = (state) => {
  const orders = new Map<string, Order>();
  /** By the request of each rollback that waits: what there was when it was asked for. */
  const before = new WeakMap<object, { shown: Sequences; waiters: OpenDeployment[] }>();
  /** The deploys that were waiting when a rollback, since granted, was asked for. */
  const passedBy = new WeakMap<OpenDeployment, string>();

  const waitingDeploys = (entry: LogEntry): OpenDeployment[] =>
    [...(state.environment(entry)?.open.values() ?? [])].filter(
      (open) => open.status === 'queued' && kindOf(open) === 'deploy' && open.request.override === undefined,
    );

  return {
    forget: (project) => deleteProject(orders, project),
    event(entry) {
      const { event } = entry;
      if (event.environment === null) return undefined;
      const key = environmentKey(event);
      const order: Order = orders.get(key) ?? {
        started: new Map(),
        shown: new Map(),
        rolledBack: new Map(),
      };

      if (event.type === 'PublishRequested' && followsCurrentRules(event)) {
        const { counter, sequence, rollbackTo } = event.data;
        if (sequence !== undefined) {
          // An environment has no order to keep before its first number.
          orders.set(key, order);
          raise(order.shown, counter, { sequence, by: event.requestId });
        }
        if (rollbackTo)
          before.set(event.data, { shown: new Map(order.shown), waiters: waitingDeploys(entry) });
      }
      const granted = event.type === 'DeploymentClaimed' ? state.subject(entry) : undefined;
      const undone = granted && before.get(granted.request);
      if (undone) {
        for (const [counter, { sequence }] of undone.shown)
          raise(order.rolledBack, counter, { sequence, by: granted.id });
        for (const waiter of undone.waiters) passedBy.set(waiter, granted.id);
      }

      const starting = state.starting(entry);
      if (!starting) return undefined;
      const { id, request, followsCurrentRules: isJudged } = starting;
      const rollback = passedBy.get(starting);
      if (rollback) return `${id} started after rollback ${rollback}, although it was asked for before.`;
      const fault = isJudged && request.override === undefined ? outOfOrder(order, starting) : undefined;
      if (request.kind === 'task') return fault;
      order.latest = { id, counter: request.counter, sequence: request.sequence };
      if (isJudged && request.sequence !== undefined)
        raise(order.started, request.counter, { sequence: request.sequence, by: id });
      return fault;
    },
  };
};

function outOfOrder(
  { started, rolledBack, latest }: Order,
  { id, request }: OpenDeployment,
): string | undefined {
  const { counter, sequence } = request;
  if (sequence === undefined) return undefined;
  const subject = `${id} started with sequence ${sequence}${counter ? ` of counter ${counter}` : ''}`;
  const rollback = rolledBack.get(counter);
  if (rollback && sequence <= rollback.sequence)
    return `${subject}, which rollback ${rollback.by} had outdated.`;
  const highest = started.get(counter);
  if (!highest || sequence > highest.sequence) return undefined;
  if (sequence < highest.sequence)
    return `${subject}, after ${highest.by} had started with ${highest.sequence}.`;
  const isPlainReRun = latest?.counter === counter && latest?.sequence === sequence;
  return isPlainReRun ? undefined : `${subject} again, after ${latest?.id} had started.`;
}

function raise(sequences: Sequences, counter: string | undefined, candidate: Sequence): void {
  if (candidate.sequence > (sequences.get(counter)?.sequence ?? -1)) sequences.set(counter, candidate);
}
