import type { Database } from '../database/database.js';
import { OUTAGE_MS, type Pulse, PULSE_INTERVAL_MS, SharedClock } from '../runtime/clock.js';
import { Loop } from '../runtime/loop.js';
import { EMPTY_STREAM, type EventStore } from '../store/event-store.js';
import { type Log, logFailures } from './observability/log.js';

const PULSE_STREAM = 'pulse';

/**
 * Keeps the replicas' shared record of when the control plane last worked, and the clock that is set by it.
 * A gap in the record, or time running backwards, marks an outage.
 */
export class Uptime {
  readonly clock = new SharedClock();
  private readonly loop: Loop;

  constructor(
    private readonly database: Database,
    private readonly store: EventStore,
    log: Log,
  ) {
    this.loop = new Loop({
      intervalMs: PULSE_INTERVAL_MS,
      run: () => this.pulse(),
      onError: logFailures(log, 'cannot reach the store'),
    });
  }

  /** Resolves once the clock is set. */
  async start(): Promise<void> {
    await this.pulse();
    this.loop.start();
  }

  stop(): Promise<void> {
    return this.loop.stop();
  }

  private async pulse(): Promise<void> {
    // A head check queues behind the same lock, and needs the same leader, as a holder's heartbeat.
    await this.store.append({
      stream: PULSE_STREAM,
      expected: EMPTY_STREAM,
      events: [],
      timeoutMs: OUTAGE_MS,
    });
    await this.clock.synchronise(async () => {
      // Losing the last pulses in a crash only makes the outage look longer, so they need not wait for the disk.
      const [pulse] = await this.database.query<Pulse>(
        `insert into shiplock.uptime as record (alive_at, resumed_at) values (clock_timestamp(), clock_timestamp())
         on conflict (singleton) do update set
           alive_at = clock_timestamp(),
           resumed_at = case
             when clock_timestamp() - record.alive_at between interval '-100 ms' and $1 * interval '1 ms' then record.resumed_at
             else clock_timestamp() end
         returning (extract(epoch from alive_at) * 1000)::float8 as now,
           floor(extract(epoch from resumed_at) * 1000)::float8 as "resumedAt",
           set_config('synchronous_commit', 'off', true)`,
        [OUTAGE_MS],
      );
      return pulse as Pulse;
    });
  }
}
