import { randomUUID, scrypt } from 'node:crypto';
import { promisify } from 'node:util';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Database } from '../../database/database.js';
import { Clock } from '../../runtime/clock.js';
import { Loop } from '../../runtime/loop.js';
import { Refusal } from '../http/refusal.js';
import { Log, logFailures } from '../observability/log.js';
import { AdminToken, isReplacedOnDisk } from './admin-token.js';
import { checkIn, checkOut, type Peer } from './replica-register.js';

const INTERVAL_MS = 1000;
/** A replica that has not checked in for this long is gone. */
const GONE_AFTER_MS = 5000;
const REPEAT_LOG_MS = 60_000;

const STRAY_TOKEN =
  'This replica made its own admin token, and a replica that started earlier has another. ' +
  'Set SHIPLOCK_ADMIN_TOKEN to the same value on every replica.';
const MIXED_TOKENS =
  'The replicas have different admin tokens, and each accepts only its own. If the token is not being changed ' +
  'just now, set SHIPLOCK_ADMIN_TOKEN to the same value on every replica.';

/** Salted and slow, because a person may have chosen the token. */
async function fingerprint(secret: string, salt: string): Promise<string> {
  return ((await promisify(scrypt)(secret, salt, 16)) as Buffer).toString('hex');
}

/**
 * Compares this replica's admin token with those of the others. One that was set differs on purpose, as in a rolling
 * restart, and is worth a warning. One that a newcomer made for itself is a mistake, so that replica is not ready.
 */
@Injectable()
export class AdminTokenAgreement implements OnModuleDestroy {
  private readonly id = randomUUID();
  private readonly loop: Loop;
  /** This replica's token, with the salt of each replica. */
  private fingerprints = new Map<string, string>();
  private trouble: string | undefined;
  private loggedAt = -Infinity;

  constructor(
    private readonly adminToken: AdminToken,
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {
    this.loop = new Loop({
      intervalMs: INTERVAL_MS,
      run: () => this.compare(),
      onError: logFailures(log, "cannot compare the replicas' admin tokens"),
    });
  }

  /** Call it once the clock is set, and before the first request. */
  async start(): Promise<void> {
    if (!this.database.shared) return;
    this.fingerprints.set(this.id, await fingerprint(this.adminToken.secret, this.id));
    await this.compare();
    this.loop.start();
  }

  async onModuleDestroy(): Promise<void> {
    await this.loop.stop();
    // If this fails, the others soon see that it is gone.
    if (this.fingerprints.size > 0) await checkOut(this.database, this.id).catch(() => {});
  }

  /** A 503, while a token that this replica does not know may be the true admin token. Clients then try again. */
  refusal(): Refusal | undefined {
    if (this.trouble !== STRAY_TOKEN) return undefined;
    return new Refusal('store_unavailable', STRAY_TOKEN, { retryAfterSeconds: 1 });
  }

  private async compare(): Promise<void> {
    const own = {
      id: this.id,
      fingerprint: this.fingerprints.get(this.id)!,
      isConfigured: !this.adminToken.file,
      isReplaced: await isReplacedOnDisk(this.adminToken),
    };
    const replicas = await checkIn(this.database, own, this.clock.steadyNow(), GONE_AFTER_MS);
    const fingerprints = new Map<string, string>();
    for (const { id } of [own, ...replicas])
      fingerprints.set(id, this.fingerprints.get(id) ?? (await fingerprint(this.adminToken.secret, id)));
    this.fingerprints = fingerprints;

    const trouble = this.troubleAmong(replicas);
    // Straight after an outage, the others may only seem to be gone.
    if (!trouble && this.clock.now() < this.clock.resumedAt() + GONE_AFTER_MS) return;
    if (trouble && (trouble !== this.trouble || performance.now() - this.loggedAt > REPEAT_LOG_MS)) {
      this.log[trouble === STRAY_TOKEN ? 'error' : 'warn'](trouble);
      this.loggedAt = performance.now();
    }
    this.trouble = trouble;
  }

  private troubleAmong(oldestFirst: readonly Peer[]): string | undefined {
    const agrees = (peer: Peer): boolean => peer.fingerprint === this.fingerprints.get(peer.id);
    if (oldestFirst.every(agrees)) return undefined;
    const oldest = oldestFirst.find((peer) => !peer.isReplaced || peer.id === this.id);
    const isIntended = oldestFirst.some((peer) => agrees(peer) && (peer.isConfigured || peer === oldest));
    return isIntended ? MIXED_TOKENS : STRAY_TOKEN;
  }
}
