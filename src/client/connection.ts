import { defaultTransport } from '#transport';
import { LIMITS } from '../contract/limits.js';
import { Batcher, SLOWEST_BATCH_MS } from './batcher.js';
import { refusal, ShiplockError, unexpectedAnswer, unreachable } from './errors.js';
import { checkedHeaders } from './headers.js';
import { backoffMs, onAbort, pause } from './timing.js';
import { checkedToken, type TokenFunction, TokenSource } from './token-source.js';
import type { Transport } from './transport.js';

export interface ConnectionOptions {
  readonly url: string;
  /** A function is for tokens that change, such as `githubToken(audience)`. */
  readonly token: string | TokenFunction;
  /** How long a request is repeated after its first transient failure. Default 10 s; 0 never repeats. */
  readonly retryMs?: number;
  /** How long the server may stay silent on one attempt. Default 10 s. */
  readonly timeoutMs?: number;
  /** Sent with every request, for a gateway in front of the server. */
  readonly headers?: Readonly<Record<string, string>>;
  /** Default, `node:http` on Node and `fetch` elsewhere. */
  readonly transport?: Transport;
}

export interface CallOptions extends Pick<ConnectionOptions, 'retryMs' | 'timeoutMs'> {
  readonly signal?: AbortSignal;
}

export interface RequestOptions extends CallOptions {
  /** Undefined values are left out, and lists are joined by commas. */
  readonly query?: object;
  readonly body?: unknown;
  readonly idempotencyKey?: string;
  /** Whether it may be sent again when its outcome is unknown. Default: a GET, a PUT, or with a key. */
  readonly repeatable?: boolean;
  /** Called as each attempt is sent. */
  readonly onSend?: () => void;
  /** Whether it is a deployment command, which may share a request with others. */
  readonly batchable?: boolean;
}

/** With the body as text: it is written out at the call, since the caller may change its object afterwards. */
type Encoded = RequestOptions & { readonly json: string | undefined };

const encode = (options: RequestOptions): Encoded => ({ json: JSON.stringify(options.body), ...options });

export type Method = 'GET' | 'POST' | 'PUT' | 'DELETE';

/** A path with its values percent-encoded: path`/v1/freezes/${name}`. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  // A URL drops these, which would address another route.
  const lost = values.find((value) => /^\.{0,2}$/.test(value));
  if (lost !== undefined) throw new ShiplockError('invalid_request', `"${lost}" is not a name or an id.`);
  return String.raw(parts, ...values.map(encodeURIComponent));
}

/** HTTP to one server: authentication, time limits, errors and retries. */
export class Connection {
  readonly url: string;
  readonly timeoutMs: number;
  readonly retryMs: number;
  readonly #headers: Readonly<Record<string, string>>;
  readonly #transport: Transport;
  readonly #token: string | TokenSource;
  /** A batch has one token for all its entries. */
  readonly #batchers = new Map<string, Batcher>();

  constructor({ url, token, retryMs = 10_000, timeoutMs = 10_000, headers, transport }: ConnectionOptions) {
    if (!/^https?:\/\/[^?#@]+$/i.test(url) || !URL.canParse(url)) {
      throw new ShiplockError(
        'invalid_request',
        'The Shiplock URL must look like https://shiplock.example.com, with no password or query.',
      );
    }
    this.#token = typeof token === 'function' ? new TokenSource(token) : checkedToken(token);
    this.url = url.replace(/\/+$/, '');
    this.retryMs = retryMs;
    this.timeoutMs = timeoutMs;
    this.#headers = checkedHeaders(headers);
    this.#transport = transport ?? defaultTransport;
  }

  /** The token and the headers that a holder's requests carry, which are masked in what it reports. */
  secrets(): string[] {
    const token = typeof this.#token === 'string' ? this.#token : this.#token.ofHolder;
    return [...(token ? [token] : []), ...Object.values(this.#headers)];
  }

  /** Any JSON route. It throws a `ShiplockError`, or the reason of an aborted `signal`. */
  async request<Answer>(method: Method, route: string, options: RequestOptions = {}): Promise<Answer> {
    const { signal, idempotencyKey, retryMs = this.retryMs } = options;
    const { repeatable = method === 'GET' || method === 'PUT' || idempotencyKey !== undefined } = options;
    const encoded = encode(options);
    let giveUpAt: number | undefined;
    let outcomeUnknown = false;
    for (let failures = 1; ; failures++) {
      try {
        const attempt = (token: string): Promise<Answer> => this.#attempt(method, route, encoded, token);
        return await (typeof this.#token === 'string'
          ? attempt(this.#token)
          : this.#token.send(this.#withTimeout(options), attempt));
      } catch (error) {
        if (!(error instanceof ShiplockError) || !error.transient) throw error;
        outcomeUnknown ||= error.outcomeUnknown && method !== 'GET';
        error.outcomeUnknown = outcomeUnknown;
        giveUpAt ??= performance.now() + retryMs;
        if (performance.now() >= giveUpAt || (outcomeUnknown && !repeatable)) throw error;
        await pause(backoffMs(failures), signal);
      }
    }
  }

  /** The text of any route's answer, piece by piece as it arrives. It makes one attempt. */
  async *stream(method: Method, route: string, options: RequestOptions = {}): AsyncGenerator<string> {
    const token =
      typeof this.#token === 'string' ? this.#token : await this.#token.current(this.#withTimeout(options));
    yield* this.#exchange(method, route, encode(options), token);
  }

  #withTimeout(options: RequestOptions): RequestOptions & { timeoutMs: number } {
    return { ...options, timeoutMs: options.timeoutMs ?? this.timeoutMs };
  }

  async *#exchange(method: Method, route: string, options: Encoded, token: string): AsyncGenerator<string> {
    const { signal, timeoutMs = this.timeoutMs } = options;
    signal?.throwIfAborted();
    const request = { method, url: this.#urlOf(route, options.query), ...this.#contentOf(options, token) };
    const attempt = new AbortController();
    const stopListening = onAbort(signal, () => attempt.abort());
    const limitSilence = (): ReturnType<typeof setTimeout> =>
      setTimeout(() => attempt.abort(new Error(`no answer for ${timeoutMs / 1000} s`)), timeoutMs);
    let timer = limitSilence();
    let finished = false;
    try {
      options.onSend?.();
      const { status, body } = await this.#transport({ ...request, signal: attempt.signal });
      const succeeded = status >= 200 && status < 300;
      const decoder = new TextDecoder();
      let complaint = '';
      for await (const chunk of body) {
        // The time that the reader takes is not the server's silence.
        clearTimeout(timer);
        const text = decoder.decode(chunk, { stream: true });
        if (succeeded) yield text;
        else if ((complaint += text).length > 4 * LIMITS.bodyBytes) throw unexpectedAnswer(this.url, status);
        timer = limitSilence();
      }
      finished = true;
      if (!succeeded) throw refusal(this.url, status, parseJson(complaint));
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof ShiplockError) throw error;
      throw unreachable(this.url, error, attempt.signal.reason);
    } finally {
      clearTimeout(timer);
      stopListening();
      if (!finished) attempt.abort();
    }
  }

  #attempt<Answer>(method: Method, route: string, options: Encoded, token: string): Promise<Answer> {
    const { batchable, idempotencyKey, signal, onSend, timeoutMs = this.timeoutMs } = options;
    if (idempotencyKey !== undefined && !/^[ -~]+$/.test(idempotencyKey))
      throw new ShiplockError('invalid_request', 'An idempotency key must be printable ASCII text.');
    const sendAlone = (): Promise<Answer> => this.#sendAlone(method, route, options, token);
    if (!batchable || timeoutMs < SLOWEST_BATCH_MS) return sendAlone();
    const head = JSON.stringify({ method, path: route, idempotencyKey });
    const json = `${head.slice(0, -1)},"body":${options.json ?? '{}'}}`;
    return this.#batcherFor(token).add({ json, timeoutMs, signal, onSend, sendAlone }) as Promise<Answer>;
  }

  #batcherFor(token: string): Batcher {
    let batcher = this.#batchers.get(token);
    if (!batcher) {
      // At any time two are in use: the latest token, and the holders'.
      if (this.#batchers.size > 2) this.#batchers.clear();
      batcher = new Batcher(this.url, (json, timeoutMs) =>
        this.#sendAlone('POST', '/v1/batch', { json, timeoutMs }, token),
      );
      this.#batchers.set(token, batcher);
    }
    return batcher;
  }

  async #sendAlone<Answer>(method: Method, route: string, options: Encoded, token: string): Promise<Answer> {
    let text = '';
    for await (const piece of this.#exchange(method, route, options, token)) text += piece;
    const answer = parseJson(text);
    if (typeof answer !== 'object' || answer === null) throw unexpectedAnswer(this.url, 200);
    return answer as Answer;
  }

  #urlOf(route: string, query: object = {}): URL {
    const url = new URL(this.url + route);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    return url;
  }

  #contentOf(
    { json: body, idempotencyKey }: Encoded,
    token: string,
  ): { headers: Record<string, string>; body?: string } {
    const headers: Record<string, string> = { ...this.#headers, authorization: `Bearer ${token}` };
    if (idempotencyKey !== undefined) headers['idempotency-key'] = idempotencyKey;
    if (body === undefined) return { headers };
    return {
      headers: { ...headers, 'content-type': 'application/json' },
      body,
    };
  }
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
