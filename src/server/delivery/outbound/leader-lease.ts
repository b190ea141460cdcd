import { randomUUID } from 'node:crypto';
import type { Database } from '../../../database/database.js';
import { Loop } from '../../../runtime/loop.js';
import { type Log, logFailures } from '../../observability/log.js';

const RENEW_MS = 1000;
const LASTS_MS = 5000;

/**
 * The right of one replica to send to a receiver. It is a row with an expiry and not an advisory lock, so it works
 * through a pooler and passes on when a replica hangs. An overlap can only repeat a message.
 */
export class LeaderLease {
  private readonly sender = randomUUID();
  private readonly loop: Loop;
  private heldUntil = -Infinity;

  constructor(
    private readonly database: Database,
    private readonly receiver: string,
    log: Log,
  ) {
    this.loop = new Loop({
      intervalMs: RENEW_MS,
      run: () => this.take(),
      onError: logFailures(log, 'cannot settle which replica sends'),
    });
  }

  get isOurs(): boolean {
    return !this.database.shared || performance.now() < this.heldUntil;
  }

  start(): void {
    if (this.database.shared) this.loop.start();
  }

  async stop(): Promise<void> {
    await this.loop.stop();
    if (performance.now() >= this.heldUntil) return;
    // If this fails, the lease passes on when it expires.
    await this.database
      .query('delete from shiplock.senders where sender = $1', [this.sender])
      .catch(() => {});
  }

  /** A lease that ends too far ahead was taken before the database's clock was set back. */
  private async take(): Promise<void> {
    const askedAt = performance.now();
    const taken = await this.database.query(
      `insert into shiplock.senders as lease values ($1, $2, now() + $3 * interval '1 ms')
       on conflict (receiver) do update set sender = excluded.sender, until = excluded.until
       where lease.sender = excluded.sender or lease.until < now()
         or lease.until > clock_timestamp() + $3 * interval '1 ms'
       returning 1`,
      [this.receiver, this.sender, LASTS_MS],
    );
    this.heldUntil = taken.length > 0 ? askedAt + LASTS_MS : -Infinity;
  }
}
