import { hasCode, messageOf, ShiplockError } from './errors.js';
import { onAbort } from './timing.js';

/** Gives the token for the next request. It is called for each one, so it should keep what it has fetched. */
export type TokenFunction = () => string | Promise<string>;

interface Call {
  readonly body?: unknown;
  readonly signal?: AbortSignal;
  readonly timeoutMs: number;
}

export function checkedToken(token: unknown): string {
  if (typeof token === 'string' && /^[ -~]+$/.test(token.trim())) return token.trim();
  throw new ShiplockError('unauthenticated', 'The API token is empty or holds characters no token has.');
}

const hasClaimToken = (value: unknown): boolean =>
  (value as { claimToken?: unknown })?.claimToken !== undefined;

/**
 * Chooses the token of each request, where tokens change. A holder keeps to the token that got the claim, which the
 * server accepts even after it has expired. So a running deploy does not depend on a renewal or on what it gives.
 */
export class TokenSource {
  #ofHolder: string | undefined;

  constructor(private readonly get: TokenFunction) {}

  get ofHolder(): string | undefined {
    return this.#ofHolder;
  }

  async send<Answer>(call: Call, sendWith: (token: string) => Promise<Answer>): Promise<Answer> {
    const isByHolder = hasClaimToken(call.body);
    const attempt = async (token: string): Promise<Answer> => {
      const answer = await sendWith(token);
      if (isByHolder || hasClaimToken(answer)) this.#ofHolder = token;
      return answer;
    };
    const first = (isByHolder && this.#ofHolder) || (await this.current(call));
    try {
      return await attempt(first);
    } catch (error) {
      // The token may have expired during a wait, or have been replaced. A refused request has changed nothing.
      const mayBeStale = hasCode(error, 'unauthenticated') || (isByHolder && hasCode(error, 'forbidden'));
      const second = mayBeStale ? await this.current(call) : first;
      if (second === first) throw error;
      return attempt(second);
    }
  }

  async current({ signal, timeoutMs }: Call): Promise<string> {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let stopListening = (): void => {};
    const givenUp = new Promise<never>((_resolve, reject) => {
      timer = setTimeout(() => reject(new Error(`no answer for ${timeoutMs / 1000} s`)), timeoutMs);
      stopListening = onAbort(signal, () => reject(signal?.reason as Error));
    });
    try {
      return checkedToken(await Promise.race([givenUp, (async () => this.get())()]));
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof ShiplockError) throw error;
      throw new ShiplockError('provider_unavailable', `Cannot get a token (${messageOf(error)}).`, {
        cause: error,
      });
    } finally {
      clearTimeout(timer);
      stopListening();
    }
  }
}
