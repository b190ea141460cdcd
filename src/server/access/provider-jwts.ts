import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { decodeJwt, decodeProtectedHeader, type JWTPayload } from 'jose';
import { LRUCache } from 'lru-cache';
import { Config } from '../../config/config.js';
import type { Provider } from '../../config/identity.js';
import { LIMITS, type Principal, shorten } from '../../contract/index.js';
import { isJwt } from '../../contract/jwt.js';
import { Database } from '../../database/database.js';
import { isoTime } from '../../domain/index.js';
import { Clock } from '../../runtime/clock.js';
import { Loop } from '../../runtime/loop.js';
import { Log, logFailures } from '../observability/log.js';
import { PUBLIC_KEY_ALGORITHM } from './fetch-keys.js';
import { Principals } from './principals.js';
import { badJwt, ProviderKeys, type Signer } from './provider-keys.js';

const REFRESH_KEYS_MS = 5 * 60_000;
/** About five thousand of GitHub's JWTs. */
const CACHE_CHARACTERS = 8 * 1024 * 1024;
/** A provider's clock may be ahead of ours, and a job uses its JWT at once. */
const EARLY_LEEWAY_MS = 60_000;
/** The end of the year 9999. */
const LAST_SECOND = 253_402_300_799;

interface VerifiedJwt {
  readonly principal: Principal;
  readonly signer: Signer;
  readonly validFrom: number;
  readonly expiresAt: number;
  readonly keys: ProviderKeys;
  readonly keysVersion: number;
}

/** Accepts the JWTs of the configured providers as bearer tokens. */
@Injectable()
export class ProviderJwts implements OnModuleInit, OnModuleDestroy {
  private readonly providers: readonly Provider[];
  private readonly keysByIssuer = new Map<string, ProviderKeys>();
  private readonly verified = new LRUCache<string, VerifiedJwt>({
    maxSize: CACHE_CHARACTERS,
    sizeCalculation: (_verified, jwt) => jwt.length,
  });
  private readonly stopping = new AbortController();
  private readonly loop: Loop;

  constructor(
    config: Config,
    database: Database,
    log: Log,
    private readonly principals: Principals,
    private readonly clock: Clock,
  ) {
    this.providers = config.identity.filter((provider) => provider.audience !== undefined);
    for (const { issuer } of this.providers)
      this.keysByIssuer.set(issuer, new ProviderKeys(issuer, database, clock, log, this.stopping.signal));
    this.loop = new Loop({
      intervalMs: REFRESH_KEYS_MS,
      run: () => this.refreshKeys(),
      onError: logFailures(log, "cannot refresh the providers' keys"),
    });
  }

  /** The start does not wait for any provider. */
  async onModuleInit(): Promise<void> {
    if (this.providers.length === 0) return;
    for (const keys of this.keysByIssuer.values()) await keys.loadStored();
    this.loop.start();
  }

  onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    return this.loop.stop();
  }

  async refreshKeys(): Promise<void> {
    await Promise.all([...this.keysByIssuer.values()].map((keys) => keys.refresh()));
  }

  /** The principal of a JWT that was verified earlier. It throws a refusal if the JWT is not valid at this time. */
  identifyCached(bearer: string, evenIfExpired: boolean): Principal | undefined {
    const known = this.verified.get(bearer);
    return known && known.keysVersion === known.keys.version ? this.ifValid(known, evenIfExpired) : undefined;
  }

  /** Undefined if the bearer is no JWT. Otherwise it gives the principal, or rejects with a refusal that says why not. */
  identify(bearer: string, evenIfExpired: boolean): Promise<Principal> | undefined {
    if (!isJwt(bearer)) return undefined;
    return this.verify(bearer).then((verified) => this.ifValid(verified, evenIfExpired));
  }

  private async verify(jwt: string): Promise<VerifiedJwt> {
    const { header, claims } = decode(jwt);
    const { alg = 'none', kid } = header;
    const provider = this.providerOf(claims);
    if (!PUBLIC_KEY_ALGORITHM.test(alg))
      throw badJwt(`its algorithm is ${quote(alg)}, which uses no public key`);
    const { exp, nbf = 0 } = claims;
    if (!isTime(exp)) throw badJwt('it has no valid expiry ("exp")');
    if (!isTime(nbf)) throw badJwt('its start ("nbf") is not a time');

    const keys = this.keysByIssuer.get(provider.issuer)!;
    // Read first, so that a change of keys during the check makes the result stale.
    const keysVersion = keys.version;
    const signer = await keys.signerOf(jwt, { alg, kid });
    // A withdrawn key may have been stolen. Like an expired JWT, it can only finish what it began.
    const principal = this.principals.ofClaims(
      provider,
      signer === 'current' ? claims : { ...claims, exp: 0 },
      'job',
    );
    const verified = { principal, signer, validFrom: nbf * 1000, expiresAt: exp * 1000, keys, keysVersion };
    this.verified.set(jwt, verified);
    return verified;
  }

  private providerOf({ iss, aud }: JWTPayload): Provider {
    const ofIssuer = this.providers.filter(({ issuer }) => issuer === iss);
    if (ofIssuer.length === 0) throw badJwt(`this server does not accept the issuer ${quote(iss)}`, 'iss');
    const provider = ofIssuer.find(({ audience }) => [aud].flat().includes(audience));
    if (provider) return provider;
    const wanted = ofIssuer.map(({ audience }) => quote(audience)).join(' or ');
    throw badJwt(`its audience is ${quote(aud)}, and this server wants ${wanted}`, 'aud');
  }

  private ifValid(
    { principal, signer, validFrom, expiresAt }: VerifiedJwt,
    evenIfExpired: boolean,
  ): Principal {
    const now = this.clock.now();
    if (validFrom > now + EARLY_LEEWAY_MS) {
      // A step back of the clock must not end a running deploy. Marked as expired, the JWT can begin nothing.
      if (evenIfExpired) return { ...principal, expiresAt: isoTime(0) };
      throw badJwt(`it is not valid before ${isoTime(validFrom)}, and the server's time is ${isoTime(now)}`);
    }
    if (evenIfExpired) return principal;
    if (expiresAt <= now) throw badJwt(`it expired at ${isoTime(expiresAt)}`);
    if (signer === 'withdrawn') throw badJwt('its provider has withdrawn its key');
    return principal;
  }
}

function decode(jwt: string): { header: { alg?: string; kid?: string }; claims: JWTPayload } {
  try {
    return { header: decodeProtectedHeader(jwt), claims: decodeJwt(jwt) };
  } catch {
    throw badJwt('it cannot be read');
  }
}

function isTime(seconds: unknown): seconds is number {
  return typeof seconds === 'number' && seconds >= 0 && seconds <= LAST_SECOND;
}

function quote(value: unknown): string {
  return shorten(JSON.stringify(value ?? null), LIMITS.labelLength);
}
