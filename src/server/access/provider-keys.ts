import { compactVerify, createLocalJWKSet, errors, type JWK } from 'jose';
import { isDeepStrictEqual } from 'node:util';
import type { Queryable } from '../../database/database.js';
import type { Clock } from '../../runtime/clock.js';
import { byDeadline } from '../http/deadline.js';
import { Refusal } from '../http/refusal.js';
import type { Log } from '../observability/log.js';
import { RateLimit } from '../shares/rate-limit.js';
import { fetchKeys, type PublishedKeys } from './fetch-keys.js';

/** Leaves the rest of a request's time for its work. */
const WAIT_FOR_KEYS_MS = 3000;
/** Anyone can send a JWT with an unknown key, so such JWTs cause this many fetches, and then one in ten seconds. */
const FETCHES_AT_ONCE = 3;
const FETCHES_PER_SECOND = 0.1;
/** Longer than a deployment can wait and run. */
const WITHDRAWN_KEPT_MS = 30 * 24 * 3600 * 1000;
const MOST_WITHDRAWN = 100;

interface KnownKeys extends PublishedKeys {
  /** Keys that the provider has stopped publishing, the latest first. */
  readonly withdrawn: readonly { readonly key: JWK; readonly at: number }[];
}

export type Signer = 'current' | 'withdrawn';

/**
 * One issuer's public keys. They are stored too, so that a replica that starts while the provider is down, or after a
 * rotation, still knows the JWTs of running deploys.
 */
export class ProviderKeys {
  /** Rises whenever the keys change. What was verified before must then be verified again. */
  version = 0;
  /** Why the latest fetch failed, if it did. */
  failure: string | undefined;
  private known: KnownKeys = { keys: [], algorithms: [], withdrawn: [] };
  private keySets: [Signer, ReturnType<typeof createLocalJWKSet>][] = [];
  private fetching: Promise<void> | undefined;
  private loading: Promise<void> | undefined;
  private readonly fetches = new RateLimit(FETCHES_AT_ONCE, FETCHES_PER_SECOND);

  constructor(
    readonly issuer: string,
    private readonly database: Queryable,
    private readonly clock: Clock,
    private readonly log: Log,
    private readonly stopping: AbortSignal,
  ) {}

  /** Which of the provider's keys signed the JWT. It throws a refusal if none did, or if that cannot be known. */
  async signerOf(jwt: string, { alg, kid }: { alg: string; kid?: string }): Promise<Signer> {
    const signer = (await this.tryKnown(jwt)) ?? (await this.tryNewer(jwt));
    // This replica may have read the keys from a cache that was behind, and so missed one that another has seen.
    if (signer === 'withdrawn' && this.fetches.take('') === 0) void this.refresh();
    if (signer && signer !== 'not fetched') return signer;
    const { algorithms, keys } = this.known;
    const isKeyKnown = keys.some((key) => kid === undefined || key.kid === kid);
    if (!isKeyKnown && (signer === 'not fetched' || this.failure || this.fetching)) {
      const cause = `The keys of ${this.issuer} cannot be fetched just now, so the JWT cannot be checked.`;
      throw new Refusal('provider_unavailable', cause, { retryAfterSeconds: 5 });
    }
    if (!algorithms.includes(alg)) throw badJwt(`its algorithm is ${alg}, which ${this.issuer} does not use`);
    throw badJwt(isKeyKnown ? 'its signature is wrong' : `${this.issuer} does not publish its key`);
  }

  /** It never rejects: the keys that are known stay in use until the provider answers. */
  refresh(): Promise<void> {
    return (this.fetching ??= this.fetchAndStore().finally(() => (this.fetching = undefined)));
  }

  /** Takes the stored keys if one of them is new to this replica. Otherwise they may be older than its own. */
  async loadStored(): Promise<void> {
    const stored = await this.readStored();
    const seen = [...this.known.keys, ...this.known.withdrawn.map(({ key }) => key)];
    if (stored?.keys.some((key) => !seen.some((own) => isDeepStrictEqual(own, key))))
      this.adopt(this.merged(stored, stored));
  }

  private async tryKnown(jwt: string): Promise<Signer | undefined> {
    const algorithms = [...this.known.algorithms];
    for (const [signer, keySet] of this.keySets) {
      try {
        await compactVerify(jwt, keySet, { algorithms });
        return signer;
      } catch (error) {
        if (!(error instanceof errors.JWKSMultipleMatchingKeys)) continue;
        for await (const key of error)
          if (await compactVerify(jwt, key, { algorithms }).catch(() => false)) return signer;
      }
    }
    return undefined;
  }

  private async tryNewer(jwt: string): Promise<Signer | 'not fetched' | undefined> {
    const deadline = performance.now() + WAIT_FOR_KEYS_MS;
    const tryAfter = (fetching: Promise<void> | undefined): Promise<Signer | undefined> =>
      byDeadline(fetching ?? Promise.resolve(), deadline)
        .catch(() => {})
        .then(() => this.tryKnown(jwt));
    // Another replica may have fetched the key, and granted a claim whose heartbeats now come here.
    this.loading ??= this.loadStored().finally(() => (this.loading = undefined));
    const signer = (await tryAfter(this.loading)) ?? (await tryAfter(this.fetching));
    if (signer) return signer;
    // A fetch that was under way may have begun before the key was published.
    if (!this.fetching && this.fetches.take('') > 0) return 'not fetched';
    return tryAfter(this.refresh());
  }

  private async fetchAndStore(): Promise<void> {
    let published: PublishedKeys | undefined;
    try {
      published = await fetchKeys(this.issuer, this.stopping);
      this.adopt(this.merged(published));
      this.failure = undefined;
    } catch (error) {
      this.failure = (error as Error).message;
      if (this.stopping.aborted) return;
      this.log.warn({ issuer: this.issuer, cause: this.failure }, "cannot fetch a provider's keys");
    }
    try {
      // Another replica may have seen keys that this one has not.
      const stored = await this.readStored();
      if (!published) return void (stored && this.adopt(this.merged(stored, stored)));
      this.adopt(this.merged(published, stored));
      if (!isDeepStrictEqual(stored, this.known)) await this.store();
    } catch (err) {
      this.log.warn({ issuer: this.issuer, err }, "cannot store a provider's keys");
    }
  }

  /** `published`, with every other key that this replica or `stored` has known as withdrawn. */
  private merged({ keys, algorithms }: PublishedKeys, stored?: KnownKeys): KnownKeys {
    const now = this.clock.now();
    const sources = stored ? [stored, this.known] : [this.known];
    const withdrawn = sources
      .flatMap((known) => [...known.withdrawn, ...known.keys.map((key) => ({ key, at: now }))])
      .filter(({ key }, index, all) => all.findIndex((other) => isDeepStrictEqual(other.key, key)) === index)
      .filter(
        ({ key, at }) => now - at < WITHDRAWN_KEPT_MS && !keys.some((own) => isDeepStrictEqual(own, key)),
      )
      .sort((left, right) => right.at - left.at);
    return { keys, algorithms, withdrawn: withdrawn.slice(0, MOST_WITHDRAWN) };
  }

  private adopt(known: KnownKeys): void {
    if (isDeepStrictEqual(known, this.known)) return;
    this.keySets = [
      ['current', createLocalJWKSet({ keys: [...known.keys] })],
      ['withdrawn', createLocalJWKSet({ keys: known.withdrawn.map(({ key }) => key) })],
    ];
    this.known = known;
    this.version++;
  }

  private async readStored(): Promise<KnownKeys | undefined> {
    const [row] = await this.database.query<{ body: string }>(
      'select body from shiplock.provider_keys where issuer = $1',
      [this.issuer],
    );
    return row && (JSON.parse(row.body) as KnownKeys);
  }

  private async store(): Promise<void> {
    await this.database.query(
      `insert into shiplock.provider_keys (issuer, body) values ($1, $2)
       on conflict (issuer) do update set body = excluded.body`,
      [this.issuer, JSON.stringify(this.known)],
    );
  }
}

export function badJwt(cause: string, claim?: string): Refusal {
  return new Refusal('unauthenticated', `The JWT is refused, because ${cause}.`, { field: claim });
}
