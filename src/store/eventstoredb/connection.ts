import {
  AccessDeniedError,
  DeadlineExceededError,
  type EndPoint,
  NotLeaderError,
  StreamDeletedError,
  TimeoutError,
} from '@eventstore/db-client';
import { setTimeout as delay } from 'node:timers/promises';
import { StoreUnavailableError } from '../errors.js';
import type { Address } from './address.js';
import { AppendRefusedError } from './append-stream.js';
import { NodeClient } from './node-client.js';

/** One try at a call. */
export interface Attempt {
  readonly client: NodeClient;
  /** Aborts when the time is up or the connection is lost. */
  readonly signal: AbortSignal;
}

type Work<Result> = (attempt: Attempt) => Promise<Result>;

/** The connection to one node, from its opening to its first failure. */
interface Link {
  readonly client: Promise<NodeClient>;
  readonly users: Set<AbortController>;
  /** Undefined while it is opening. */
  lastAnswerAt?: number;
}

const CALL_TIMEOUT_MS = 4000;
/** A node that leaves a call waiting and answers nothing else for this long is given up. */
const SILENCE_MS = 1000;
const ELECTION_PAUSE_MS = 50;

/** Keeps a link to the leader, bounds every call in time, and words every failure. */
export class Connection {
  private link: Link | undefined;
  private namedLeader: EndPoint | undefined;
  private closed = false;
  private readonly lossListeners: (() => void)[] = [];

  /** `admit` runs on each new link before any call may use it, and throws if the store is not the right one. */
  constructor(
    readonly address: Address,
    private readonly admit: Work<void> = () => Promise.resolve(),
  ) {}

  onLost(listener: () => void): void {
    this.lossListeners.push(listener);
  }

  /**
   * Runs `work` on the leader. It must be safe to repeat: it runs again, while there is time, if the node does not lead
   * or reports a timeout of its own, which is how it answers a resend whose original is still being committed.
   */
  async call<Result>(work: Work<Result>, timeoutMs = CALL_TIMEOUT_MS): Promise<Result> {
    const deadline = performance.now() + timeoutMs;
    for (let repeats = 0; ; repeats++) {
      try {
        return await this.callOnce(work, deadline - performance.now());
      } catch (error) {
        const { cause } = error as Error;
        const worthRepeating = cause instanceof NotLeaderError || cause instanceof TimeoutError;
        if (!worthRepeating || deadline - performance.now() < ELECTION_PAUSE_MS) throw error;
        if (repeats > 0) await delay(ELECTION_PAUSE_MS);
      }
    }
  }

  async callOnce<Result>(work: Work<Result>, timeoutMs: number): Promise<Result> {
    const link = this.currentLink();
    const startedAt = performance.now();
    const user = new AbortController();
    const { signal } = user;
    const timer = setTimeout(() => user.abort(new DeadlineExceededError()), Math.max(timeoutMs, 0));
    link.users.add(user);
    try {
      const client = await unlessAborted(link.client, signal);
      const result = await unlessAborted(work({ client, signal }), signal);
      link.lastAnswerAt = performance.now();
      return result;
    } catch (error) {
      throw this.failed(link, error, startedAt);
    } finally {
      clearTimeout(timer);
      link.users.delete(user);
    }
  }

  /** Runs `work` with no time limit, until `stop` aborts or the link fails. */
  async *stream<Item>(
    work: (client: NodeClient, signal: AbortSignal) => AsyncIterable<Item>,
    stop: AbortSignal,
  ): AsyncIterable<Item> {
    if (stop.aborted) return;
    const link = this.currentLink();
    const user = new AbortController();
    const abort = (): void => user.abort();
    stop.addEventListener('abort', abort);
    link.users.add(user);
    try {
      yield* work(await unlessAborted(link.client, user.signal), user.signal);
    } catch (error) {
      if (!stop.aborted) throw this.failed(link, user.signal.reason ?? error, performance.now());
    } finally {
      stop.removeEventListener('abort', abort);
      link.users.delete(user);
    }
  }

  close(): void {
    this.closed = true;
    if (this.link) this.drop(this.link, new Error('it was closed'));
  }

  private currentLink(): Link {
    if (this.closed) throw new StoreUnavailableError(`The connection to ${this.address.label} is closed.`);
    if (!this.link) {
      const link: Link = { client: this.connect(), users: new Set() };
      link.client.then(
        () => (link.lastAnswerAt = performance.now()),
        (error) => this.drop(link, error),
      );
      this.link = link;
    }
    return this.link;
  }

  private async connect(): Promise<NodeClient> {
    const leader = this.namedLeader;
    this.namedLeader = undefined;
    const client = await NodeClient.connect(this.address, leader);
    try {
      await this.admit({ client, signal: AbortSignal.timeout(CALL_TIMEOUT_MS) });
      return client;
    } catch (error) {
      await client.close();
      throw error;
    }
  }

  /** Gives up the link if the error condemns it, and returns the error for the caller. */
  private failed(link: Link, error: unknown, startedAt: number): Error {
    const { label } = this.address;
    if (error instanceof AppendRefusedError || error instanceof StreamDeletedError) {
      return new Error(`${label} refused the call: ${error.message}`);
    }
    if (error instanceof TimeoutError) {
      return new StoreUnavailableError(`${label} did not commit in time.`, { cause: error });
    }
    const timedOut = error instanceof DeadlineExceededError;
    if (!timedOut || performance.now() - Math.max(startedAt, link.lastAnswerAt ?? 0) >= SILENCE_MS) {
      this.drop(link, error);
    }
    if (error instanceof StoreUnavailableError) return error;
    if (timedOut) return new StoreUnavailableError(`${label} did not answer in time.`);
    if (error instanceof AccessDeniedError) {
      return new StoreUnavailableError(
        `${label} denied access: check the user and password in SHIPLOCK_EVENTSTORE_URL, and that the user may read $all.`,
      );
    }
    const reason = (error as Error).message.replace(/[\s.]*(Resolution note:\s*)?$/, '');
    return new StoreUnavailableError(`${label} is not available: ${reason}.`, {
      cause: error,
    });
  }

  private drop(link: Link, reason: unknown): void {
    if (this.link !== link) return;
    this.link = undefined;
    if (reason instanceof NotLeaderError) this.namedLeader = reason.leader;
    for (const user of link.users) user.abort(reason);
    // A failed opening is no news, and listeners that start over at each would retry without a pause.
    if (link.lastAnswerAt && !this.closed) for (const listener of this.lossListeners) listener();
    // A link that failed to open has closed its client itself.
    link.client.then((client) => client.close()).catch(() => undefined);
  }
}

function unlessAborted<Result>(promise: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason as Error);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    promise.then(resolve, reject);
  });
}
