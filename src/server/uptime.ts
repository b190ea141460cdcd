import type { Database } from '../database/database.js';
import { OUTAGE_MS, type Pulse, PULSE_INTERVAL_MS, SharedClock } from '../runtime/clock.js';
import { Loop } from '../runtime/loop.js';
import { EMPTY_STREAM, type EventStore } from '../store/event-store.js';
import { type Log, logFailures } from './observability/log.js';

const PULSE_STREAM = 'pulse';
const RETRY_MS = 100;

/**
 * Keeps the replicas' shared record of when the control plane last worked, and the clock that is set by it.
 * A gap in the record, time running backwards, or a store that answers but takes no events, marks an outage. So does
 * a record that is behind a replica's own count of the time: a clock that stood still or was set back can hide a gap.
 */
export class Uptime {
  readonly clock = new SharedClock();
  /** How often the store has kept failing to take events. */
  writeFailures = 0;
  private readonly loop: Loop;
  private refreshing: Promise<void> | undefined;
  private hasStarted = false;
  private hasPulse = false;
  private writesFailed = false;

  constructor(
    private readonly database: Database,
    private readonly store: EventStore,
    log: Log,
  ) {
    const logFailure = logFailures(log, 'cannot reach the store');
    this.loop = new Loop({
      intervalMs: PULSE_INTERVAL_MS,
      run: () => this.refresh(),
      onError: (error, failuresInARow) => {
        this.hasPulse = this.writesFailed = false;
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

  stop(): Promise<void> {
    return this.loop.stop();
  }

  /**
   * A pulse needs no new space, so it can go on while a full disk refuses every heartbeat. A replica without a pulse
   * is not asked: it may be the only one that is cut off, and if it is not, the gap will show.
   */
  noteFailingWrites(): void {
    this.writesFailed = this.hasPulse;
    this.writeFailures++;
  }

  private refresh(): Promise<void> {
    return (this.refreshing ??= this.pulseUntilFresh().finally(() => (this.refreshing = undefined)));
  }

  private async pulseUntilFresh(): Promise<void> {
    for (await this.pulse(); this.clock.isStale(); await this.pulse()) {
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }

  private async pulse(): Promise<void> {
    const { writesFailed } = this;
    this.writesFailed = false;
    // A head check queues behind the same lock, and needs the same leader, as a holder's heartbeat.
    await this.store.append({
      stream: PULSE_STREAM,
      expected: EMPTY_STREAM,
      events: [],
      timeoutMs: OUTAGE_MS,
    });
    await this.clock.synchronise(async () => {
      // Losing the last pulses in a crash only makes the outage look longer, so they need not wait for the disk.
      const [pulse] = await this.database.urgent.query<Pulse>(
        `insert into shiplock.uptime as record (alive_at, resumed_at) values (clock_timestamp(), clock_timestamp())
         on conflict (singleton) do update set
           alive_at = clock_timestamp(),
           resumed_at = case
             when clock_timestamp() < record.alive_at - interval '100 ms' then clock_timestamp() + $1 * interval '1 ms'
             when $2 or clock_timestamp() not between to_timestamp($3) and record.alive_at + $1 * interval '1 ms'
               then greatest(clock_timestamp(), record.resumed_at)
             else record.resumed_at end
         returning (extract(epoch from clock_timestamp()) * 1000)::float8 as now,
           floor(extract(epoch from resumed_at) * 1000)::float8 as "resumedAt",
           set_config('synchronous_commit', 'off', true)`,
        [OUTAGE_MS, writesFailed, (this.clock.now() - OUTAGE_MS) / 1000],
      );
      return pulse as Pulse;
    });
    this.hasPulse = true;
  }
}
