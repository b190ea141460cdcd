import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from '../../database/database.js';
import type { AnyEvent } from '../../domain/index.js';
import {
  type ClockReading,
  OUTAGE_MS,
  recordAfterSync,
  SYNC_INTERVAL_MS,
  type UptimeRecord,
} from '../../runtime/clock-sync.js';
import { SharedClock } from '../../runtime/clock.js';
import { Loop } from '../../runtime/loop.js';
import { EMPTY_STREAM, type EventStore, type StoredEvent } from '../../store/event-store.js';
import { type Log, logFailures } from '../observability/log.js';
import { readUptime, writeUptime } from './uptime-record.js';

/** No events are ever stored in it. */
const PROBE_STREAM = 'pulse';
const RETRY_MS = 100;

/**
 * Keeps the replicas' shared record of when the control plane last worked, and the clock that is set by it.
 * A gap in the record, or a store that answers but takes no events, marks an outage.
 */
export class Uptime {
  /** How often the store has kept failing to take events. */
  writeFailures = 0;
  private readonly loop: Loop;
  private refreshing: Promise<void> | undefined;
  private hasStarted = false;
  private isSynced = false;
  private writesFailed = false;

  constructor(
    private readonly database: Database,
    private readonly store: EventStore,
    private readonly log: Log,
    readonly clock: SharedClock = new SharedClock(),
  ) {
    const logFailure = logFailures(log, 'cannot reach the store');
    this.loop = new Loop({
      intervalMs: SYNC_INTERVAL_MS,
      run: () => this.refresh(),
      onError: (error, failuresInARow) => {
        this.isSynced = this.writesFailed = false;
        logFailure(error, failuresInARow);
      },
    });
  }

  /** Resolves once the clock is set. */
  async start(): Promise<void> {
    await this.refresh();
    this.hasStarted = true;
    this.loop.start();
  }

  /** Nothing if the clock can be used now, else a promise of that. A lease stamped by a stale one could be born expired. */
  whenFresh(): Promise<void> | undefined {
    return this.hasStarted && this.clock.isStale() ? this.refresh() : undefined;
  }

  /** Sets the clock by a sync that begins after this call. */
  async resync(): Promise<void> {
    if (!this.hasStarted) return;
    await this.refreshing?.catch(() => {});
    await this.refresh();
  }

  stop(): Promise<void> {
    return this.loop.stop();
  }

  /**
   * A clock sync needs no new space, so it can go on while a full disk refuses every heartbeat. A replica that cannot sync
   * is not asked: it may be the only one that is cut off, and if it is not, the gap will show.
   */
  noteFailingWrites(): void {
    this.writesFailed = this.isSynced;
    this.writeFailures++;
  }

  private refresh(): Promise<void> {
    return (this.refreshing ??= this.syncUntilFresh().finally(() => (this.refreshing = undefined)));
  }

  private async syncUntilFresh(): Promise<void> {
    while (!(await this.sync()) || this.clock.isStale()) {
      await sleep(RETRY_MS);
    }
  }

  /** False if another replica has recorded a step meanwhile. */
  private async sync(): Promise<boolean> {
    const { clock, writesFailed } = this;
    this.writesFailed = false;
    // A head check queues behind the same lock, and needs the same leader, as a holder's heartbeat.
    await this.store.append({
      stream: PROBE_STREAM,
      expected: EMPTY_STREAM,
      events: [],
      timeoutMs: OUTAGE_MS,
    });
    let { reading, record } = await this.read();
    let before = record;
    if (!before || !clock.offset || before.shiftMs !== clock.shiftMs()) {
      const newest = await this.store.newest();
      // An event that came after the reading would look like a step back, so the clock is read again.
      ({ reading, record } = await this.read());
      before = levelWithLog(record, newest, reading.now);
    }
    // A record that is gone was removed with the history that this replica's count belongs to.
    const offset = record && clock.offset;
    const next = recordAfterSync(before, reading, {
      offset,
      shiftMs: clock.shiftMs(),
      isStale: clock.isStale(),
      writesFailed,
    });
    const stored = await writeUptime(this.database.urgent, next, record?.shiftMs);
    if (!stored) {
      this.writesFailed ||= writesFailed;
      return false;
    }
    const stepMs = stored.shiftMs - before.shiftMs;
    if (offset && stepMs !== 0) this.log.warn({ stepMs }, "the database's clock has stepped");
    clock.synchronise(reading, stored);
    return (this.isSynced = true);
  }

  private async read(): Promise<{ reading: ClockReading; record?: UptimeRecord }> {
    const sentAt = this.clock.monotonicNow();
    const { now, record } = await readUptime(this.database.urgent);
    return { reading: { now, sentAt, receivedAt: this.clock.monotonicNow() }, record };
  }
}

/** Steady time must go on from the log's newest event, also where a restore has left no record or an older one. */
function levelWithLog(
  record: UptimeRecord | undefined,
  newest: StoredEvent | undefined,
  now: number,
): UptimeRecord {
  // An event that cannot be read stops only its own project.
  const { at = '', clockShiftMs: shiftMs = 0 } = (newest?.body ?? {}) as Partial<AnyEvent>;
  const aliveAt = Date.parse(at);
  if (Number.isNaN(aliveAt))
    return record ?? { aliveAt: now, resumedAt: now, shiftMs: 0, machineOffset: null };
  if (record && aliveAt - shiftMs <= record.aliveAt - record.shiftMs + OUTAGE_MS) return record;
  return { aliveAt, resumedAt: aliveAt, shiftMs, machineOffset: null };
}
