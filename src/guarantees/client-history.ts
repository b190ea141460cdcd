import type {
  ClaimAnswer,
  Deployment,
  Environment,
  LockSet,
  Outcome,
  PolicyAnswer,
  Problem,
} from '../contract/index.js';

type CommandName =
  | 'publish'
  | 'rollback'
  | 'start'
  | 'heartbeat'
  | 'complete'
  | 'cancel'
  | 'forceRelease'
  | 'approve'
  | 'decline'
  | 'setPolicy';

export interface Reply {
  /** When it arrived, on the clock of `sentAt`. */
  readonly at: number;
  readonly status: number;
  /** The JSON body as it came. */
  readonly body: Partial<ClaimAnswer> & Partial<Environment> & Partial<Problem>;
}

/** One HTTP request. A retry is a call of its own. */
export interface Call {
  readonly route: CommandName | 'getDeployment' | 'getEnvironment';
  readonly project: string;
  readonly environment?: string;
  readonly deploymentId?: string;
  readonly idempotencyKey?: string;
  readonly claimToken?: string;
  readonly outcome?: Outcome;
  /** The version that a publish asked for. */
  readonly version?: string;
  /** The environment that it promotes from. */
  readonly from?: string;
  /** Milliseconds on one clock that all the clients share. It need not be the servers'. */
  readonly sentAt: number;
  /** Absent when none came: the command may or may not have happened. */
  readonly reply?: Reply;
}

export interface Interval {
  readonly from: number;
  readonly until: number;
}

/** A time in which a client acted on the target. Leave out holders that were paused or force-released. */
export interface Work extends Interval {
  readonly project: string;
  readonly environment: string;
  readonly deploymentId: string;
  readonly locks?: LockSet;
}

export type Rows = readonly Record<string, unknown>[];

/** What was seen from outside. Every part is optional: with none, the log is checked alone. */
export interface ClientHistory {
  readonly calls?: readonly Call[];
  readonly work?: readonly Work[];
  /** The deployments that an orchestrator was told to start, repeats included. */
  readonly dispatched?: readonly string[];
  /** Times in which the store certainly could confirm nothing, on the clients' clock. */
  readonly outages?: readonly Interval[];
  /** Times whose commits the store lost, or may have: from a backup, say, until its restore. On the clients' clock. */
  readonly losses?: readonly Interval[];
  /** What a loaded machine may add to the 5 s within which a 503 is due. */
  readonly slackMs?: number;
  /** A time, on the servers' clock without its steps, by which every deadline that had passed must have been acted on. */
  readonly settledAt?: number;
  /** Each view's rows in one order, as they were kept and as a rebuild gave them. */
  readonly views?: readonly { readonly name: string; readonly kept: Rows; readonly rebuilt: Rows }[];
}

export function isRead({ route }: Call): boolean {
  return route === 'getDeployment' || route === 'getEnvironment';
}

export function isAcknowledged(call: Call): call is Call & { reply: Reply } {
  return call.reply !== undefined && call.reply.status < 300 && !isRead(call);
}

/** Every deployment that a call's reply shows. */
export function shownBy({ reply }: Call): Deployment[] {
  const { deployment, current, live, queue = [] } = reply?.body ?? {};
  return [deployment, current, live, ...queue].filter((shown) => shown !== undefined && shown !== null);
}

/** The part of a history that the log must still bear out: all but what happened during a loss. */
export function surviving(history: ClientHistory): ClientHistory {
  const { calls = [], losses = [], work, dispatched } = history;
  if (losses.length === 0) return history;
  const mayBeLost = ({ sentAt, reply }: Call): boolean =>
    losses.some(({ from, until }) => sentAt <= until && from <= (reply?.at ?? sentAt));
  const forgotten = new Set(calls.filter(mayBeLost).flatMap((call) => shownBy(call).map(({ id }) => id)));
  return {
    ...history,
    calls: calls.filter((call) => !mayBeLost(call)),
    work: work?.filter(({ deploymentId }) => !forgotten.has(deploymentId)),
    dispatched: dispatched?.filter((id) => !forgotten.has(id)),
  };
}

/**
 * Puts each call to `judge` in the order of sending, having shown `learn` every command that was acknowledged
 * before that call was sent.
 */
export function inRealTime(
  calls: readonly Call[] = [],
  learn: (deployment: Deployment) => void,
  judge: (call: Call) => string | undefined,
): { message: string; call: Call } | undefined {
  const acknowledged = calls.filter(isAcknowledged).sort((left, right) => right.reply.at - left.reply.at);
  for (const call of calls.toSorted((left, right) => left.sentAt - right.sentAt)) {
    for (let next; (next = acknowledged.at(-1)) && next.reply.at < call.sentAt; acknowledged.pop()) {
      shownBy(next).forEach(learn);
    }
    const message = judge(call);
    if (message) return { message, call };
  }
  return undefined;
}

/** By deployment, the newest revision of the policies that had been acknowledged when it was first asked for. */
export function policiesKnownOnArrival(calls: readonly Call[] = []): Map<string, number> {
  const changes = calls.filter(isAcknowledged).filter(({ route }) => route === 'setPolicy');
  const known = new Map<string, number>();
  const firstAttempts = new Map<string | Call, number>();
  for (const call of calls.toSorted((left, right) => left.sentAt - right.sentAt)) {
    if (call.route !== 'publish' && call.route !== 'rollback') continue;
    const sentAt = firstAttempts.get(call.idempotencyKey ?? call) ?? call.sentAt;
    firstAttempts.set(call.idempotencyKey ?? call, sentAt);
    const id = isAcknowledged(call) && call.reply.body.deployment?.id;
    const revisions = changes
      .filter(({ reply }) => reply.at < sentAt)
      .map(({ reply }) => (reply.body as unknown as PolicyAnswer).policy.revision);
    if (id) known.set(id, Math.max(0, ...revisions));
  }
  return known;
}

/** Finds a reply that shows a deployment as it was before a change that had been acknowledged. */
export function firstStaleReply(
  calls: readonly Call[] | undefined,
  concerns: (call: Call) => boolean,
): ReturnType<typeof inRealTime> {
  const revisions = new Map<string, number>();
  const known = (id: string): number => revisions.get(id) ?? -1;
  return inRealTime(
    calls,
    ({ id, revision }) => revisions.set(id, Math.max(revision, known(id))),
    (call) => {
      const stale = concerns(call) && shownBy(call).find(({ id, revision }) => revision < known(id));
      if (!stale) return undefined;
      return `It shows ${stale.id} at revision ${stale.revision}, after revision ${known(stale.id)} was acknowledged.`;
    },
  );
}
