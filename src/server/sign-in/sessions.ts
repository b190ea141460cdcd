import { Injectable } from '@nestjs/common';
import { Config } from '../../config/config.js';
import type { Provider } from '../../config/identity.js';
import { LIMITS, type Principal, type SignedInPerson } from '../../contract/index.js';
import { Database } from '../../database/database.js';
import { isoTime } from '../../domain/index.js';
import { Clock } from '../../runtime/clock.js';
import { hashSecret } from '../../runtime/ids.js';
import { Loop } from '../../runtime/loop.js';
import type { Claims } from '../access/grants.js';
import { Principals } from '../access/principals.js';
import { Refusal } from '../http/refusal.js';
import { BackgroundService } from '../lifecycle/background-service.js';
import { Log, logFailures } from '../observability/log.js';
import { HistoryGate } from '../recovery/history-gate.js';
import { SessionCache } from './session-cache.js';
import * as table from './session-table.js';

const HOUR_MS = 3600_000;
const LONGEST_LEASE_MS = LIMITS.leaseSeconds * 1000;
/** An expired session is kept this long after its last use, since a deployment that it began may still be running. */
const KEEP_MS = 3 * LONGEST_LEASE_MS;
const SWEEP_INTERVAL_MS = 600_000;

export interface Session {
  readonly stored: table.StoredSession;
  readonly provider: Provider;
  readonly claims: Claims;
  readonly principal: Principal;
}

function sessionEnded(): Refusal {
  return new Refusal(
    'unauthenticated',
    'Your session has ended. Sign in again. In a terminal, run "shiplock login".',
  );
}

/** The sessions of people. An end holds here at once, and on every replica within a second. */
@Injectable()
export class Sessions extends BackgroundService {
  private readonly cache: SessionCache<Session>;
  protected readonly loop: Loop;

  constructor(
    private readonly database: Database,
    private readonly config: Config,
    private readonly principals: Principals,
    private readonly gate: HistoryGate,
    private readonly clock: Clock,
    log: Log,
  ) {
    super();
    // Heartbeats wait for it.
    this.cache = new SessionCache(database.urgent, (stored) => this.open(stored));
    this.loop = new Loop({
      intervalMs: SWEEP_INTERVAL_MS,
      maxBackoffMs: SWEEP_INTERVAL_MS,
      run: () => table.deleteOldSessions(database, clock.steadyNow()),
      onError: logFailures(log, 'cannot delete expired sessions'),
    });
  }

  async identify(token: string, evenIfExpired: boolean): Promise<Principal> {
    return (await this.require(token, evenIfExpired)).principal;
  }

  /** It throws a 401 for a session that has ended. */
  async require(token: string, evenIfExpired = false): Promise<Session> {
    const epoch = await this.gate.epoch();
    const tokenHash = hashSecret(token);
    const session = await this.cache.get(tokenHash);
    if (!session) throw sessionEnded();
    const { stored, principal } = session;
    // Lost history may have held a sign-out, so a recovery makes the sessions from before it expire.
    if (stored.epoch >= epoch && stored.expiresAt > this.clock.now()) return session;
    if (!evenIfExpired) throw sessionEnded();
    const steadyNow = this.clock.steadyNow();
    if (stored.keepUntil < steadyNow + KEEP_MS - LONGEST_LEASE_MS)
      await table.keepSession(this.database.urgent, tokenHash, steadyNow + KEEP_MS);
    return { ...session, principal: { ...principal, expiresAt: isoTime(0) } };
  }

  /**
   * Begins a session for verified claims, or throws a 403. A browser's has its token at once, and a terminal's gets it
   * later. It gives the principal whose session it is.
   */
  async begin(
    provider: Provider,
    claims: Claims,
    key: { token: string } | { loginCode: string },
  ): Promise<string> {
    const { name } = this.principals.ofClaims(provider, claims, 'person');
    const lifetimeMs = provider.sessionHours * HOUR_MS;
    const epoch = await this.gate.epoch();
    this.loop.wake();
    return table.insertSession(this.database, {
      tokenHash: 'token' in key ? hashSecret(key.token) : null,
      loginCodeHash: 'loginCode' in key ? hashSecret(key.loginCode) : null,
      principal: name,
      issuer: provider.issuer,
      provider: provider.name,
      claims: JSON.stringify(claims),
      epoch,
      expiresAt: this.clock.now() + lifetimeMs,
      keepUntil: this.clock.steadyNow() + lifetimeMs + KEEP_MS,
    });
  }

  /** Ends one session, even one that has expired or has no grant just now. */
  async end(token: string): Promise<void> {
    await this.delete('token_hash', hashSecret(token));
  }

  /** Gives how many there were. */
  endAllOf(principal: string): Promise<number> {
    return this.delete('principal', principal);
  }

  async list(): Promise<SignedInPerson[]> {
    const epoch = await this.gate.epoch();
    const counts = await table.countSessions(this.database, this.clock.now(), epoch);
    return counts.map((count) => ({ ...count, expiresAt: isoTime(count.expiresAt) }));
  }

  private async delete(column: 'token_hash' | 'principal', value: string): Promise<number> {
    const hashes = await table.deleteSessions(this.database, column, value);
    for (const hash of hashes) if (hash) this.cache.forget(hash);
    return hashes.length;
  }

  /** The grants are those of today's configuration, so a session cannot keep what has been taken out of it. */
  private open(stored: table.StoredSession): Session | undefined {
    const provider = this.config.identity.find(({ name }) => name === stored.provider);
    if (!provider?.clientId || provider.issuer !== stored.issuer) return undefined;
    const claims = JSON.parse(stored.claims) as Claims;
    try {
      const principal = this.principals.ofClaims(provider, claims, 'person');
      if (principal.name !== stored.principal) return undefined;
      return { stored, provider, claims, principal: { ...principal, expiresAt: isoTime(stored.expiresAt) } };
    } catch (error) {
      if (error instanceof Refusal) return undefined;
      throw error;
    }
  }
}
