import { LRUCache } from 'lru-cache';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AnyEvent, Decision } from '../../domain/index.js';
import { HistoryInDoubtError, StoreUnavailableError } from '../../store/errors.js';
import { type AppendResult, type EventStore } from '../../store/event-store.js';
import { type Batch, decideBatch, type Waiting } from './batch.js';
import type { StreamFairnessLock } from './fairness-lock.js';
import type { StreamDefinition, VersionedState } from './stream-definition.js';
import type { StreamReader } from './stream-reader.js';

/** One conflict is only a stale cache. */
const CONFLICTS_BEFORE_LOCK = 2;
/** This many appends, each within `STREAK_GAP_MS` of the last, may be keeping another replica out. */
const STREAK_BEFORE_LOCK = 8;
const STREAK_GAP_MS = 20;
const RESEND_PAUSE_MS = 100;
/** A broken connection is mended within fewer resends than this. */
const RESENDS_BEFORE_OUTAGE = 3;

interface Cached<State> {
  readonly versioned: VersionedState<State>;
  readonly appendedAt: number;
  readonly streak: number;
}

export interface WriterOptions<State, Event extends AnyEvent> {
  readonly definition: StreamDefinition<State, Event>;
  readonly store: EventStore;
  readonly reader: StreamReader<State, Event>;
  readonly fairnessLock: StreamFairnessLock;
  readonly cacheBytes: number;
  /** The log's epoch, which changes when it loses history. It is a promise while that is being found out. */
  readonly epoch: (deadline?: number) => number | Promise<number>;
  /** Hears that the store keeps failing to take events. */
  readonly onFailingWrites: () => void;
  /** Runs before each batch is decided, for what its decisions read besides the stream. */
  readonly prepare?: () => Promise<void> | undefined;
  /** Hears of each confirmed append before its commands are answered. */
  readonly onConfirmed?: (events: readonly Event[], state: State) => void;
}

/**
 * The one write path. A stream's commands are decided one after another on cached state and appended together at the expected
 * revision. No answer leaves before the store has confirmed the state it was decided on, so the cache can be
 * stale without ever being wrong: a conflict means read on and decide again.
 */
export class StreamWriter<State, Event extends AnyEvent> {
  private readonly lanes = new Map<string, Waiting<State, Event>[]>();
  private readonly cache: LRUCache<string, Cached<State>>;

  constructor(private readonly options: WriterOptions<State, Event>) {
    this.cache = new LRUCache({
      maxSize: options.cacheBytes,
      // A stream too large for the cache still has to fit, or each of its commands would read it anew.
      sizeCalculation: ({ versioned }) =>
        Math.min(options.definition.bytes(versioned.state), Math.ceil(0.75 * options.cacheBytes)),
    });
    options.store.onConnectionLost(() => this.cache.clear());
  }

  /** `decide` may run more than once, and must do nothing but decide. Nothing is sent to the store after `deadline`. */
  execute<Answer>(
    name: string,
    deadline: number,
    decide: (state: State) => Decision<State, Event, Answer>,
  ): Promise<Answer> {
    return new Promise((resolve, reject) => {
      const command = { decide, deadline, resolve: resolve as (answer: unknown) => void, reject };
      const lane = this.lanes.get(name);
      if (lane) lane.push(command);
      else void this.drain(name, [command]);
    });
  }

  private async drain(name: string, lane: Waiting<State, Event>[]): Promise<void> {
    const { definition, reader, fairnessLock, prepare } = this.options;
    const stream = definition.stream(name);
    this.lanes.set(name, lane);
    let conflicts = 0;
    while (lane.length > 0) {
      let batch: Batch<State, Event> | undefined;
      const cached = this.cache.get(name);
      const streak = cached && performance.now() - cached.appendedAt < STREAK_GAP_MS ? cached.streak + 1 : 0;
      try {
        let epoch = this.options.epoch();
        if (typeof epoch !== 'number') epoch = await epoch;
        if (conflicts >= CONFLICTS_BEFORE_LOCK || streak >= STREAK_BEFORE_LOCK)
          await fairnessLock.take(stream);
        const versioned =
          cached && conflicts === 0 ? cached.versioned : await reader.latest(name, cached?.versioned);
        const preparing = prepare?.();
        if (preparing) await preparing;

        batch = decideBatch(versioned.state, lane);
        if (
          batch.commands.length > 0 &&
          (await this.append(stream, versioned, batch, epoch)) === 'conflict'
        ) {
          this.cache.set(name, { appendedAt: 0, streak: 0, ...cached, versioned });
          lane.unshift(...batch.commands);
          conflicts++;
          continue;
        }
        this.confirm(name, versioned, batch, streak);
      } catch (error) {
        this.cache.delete(name);
        for (const command of batch?.commands ?? lane.splice(0)) command.reject(error);
      }
      conflicts = 0;
      fairnessLock.release(stream, streak >= STREAK_BEFORE_LOCK);
    }
    this.lanes.delete(name);
  }

  /** An append in doubt is sent again as it was, never decided again: it may have been stored. */
  private async append(
    stream: string,
    versioned: VersionedState<State>,
    { encoded: events, deadline }: Batch<State, Event>,
    epoch: number,
  ): Promise<AppendResult> {
    let mayBeStored = false;
    for (let attempt = 0; ; attempt++) {
      if (attempt > 0 && (await this.options.epoch(deadline)) !== epoch) {
        // It was decided without the recovery that has begun since.
        if (mayBeStored) throw new StoreUnavailableError('The log lost history during this request.');
        return 'conflict';
      }
      try {
        const timeoutMs = Math.max(Math.floor(deadline - performance.now()), 1);
        return await this.options.store.append({
          stream,
          expected: versioned.head,
          events,
          timeoutMs,
          epoch,
        });
      } catch (error) {
        if (error instanceof HistoryInDoubtError) continue;
        mayBeStored = events.length > 0;
        const mayResend =
          events.length > 0 ? deadline - performance.now() > 2 * RESEND_PAUSE_MS : attempt === 0;
        if (!(error instanceof StoreUnavailableError)) throw error;
        if (events.length > 0 && (attempt >= RESENDS_BEFORE_OUTAGE || !mayResend))
          this.options.onFailingWrites();
        if (!mayResend) throw error;
        if (attempt > 0) await sleep(RESEND_PAUSE_MS);
      }
    }
  }

  private confirm(
    name: string,
    before: VersionedState<State>,
    batch: Batch<State, Event>,
    streak: number,
  ): void {
    const last = batch.encoded.at(-1);
    const head = last
      ? { revision: before.head.revision + batch.encoded.length, eventId: last.id }
      : before.head;
    const versioned = this.options.reader.snapshotIfDue(name, {
      state: batch.state,
      head,
      snapshotRevision: before.snapshotRevision,
    });
    this.cache.set(name, {
      versioned,
      // A head check takes no revision from anyone.
      appendedAt: last ? performance.now() : -Infinity,
      streak,
    });
    if (batch.commands.length > 0) this.options.onConfirmed?.(batch.events, batch.state);
    batch.commands.forEach((command, index) => command.resolve(batch.answers[index]));
  }
}
