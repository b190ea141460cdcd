import { setMaxListeners } from 'node:events';
import { type IncomingMessage, request as requestHttp } from 'node:http';
import { request as requestHttps } from 'node:https';
import { Webhook } from 'standardwebhooks';
import { hashSecret } from '../../../runtime/ids.js';

const TIMEOUT_MS = 15_000;
/** A stopping server waits this long for answers, so that a restart seldom repeats a message. */
const PARTING_MS = 2000;

export interface Message {
  /** The same on every attempt. */
  readonly id: string;
  readonly payload: object;
}

export interface Failure {
  /** A status or an error code. An error's message could hold the URL. */
  readonly cause: string;
  readonly status?: number;
  readonly retryAfterMs?: number;
}

/** A configured URL that takes messages signed as Standard Webhooks prescribes. The URL never leaves this object. */
export class Receiver {
  /** Stands for the URL in the database. */
  readonly key: string;
  readonly #url: URL;
  readonly #signers: readonly Webhook[];
  private readonly closing = new AbortController();

  constructor(
    /** Stands for the URL in logs and metrics. */
    readonly name: string,
    kind: 'dispatch' | 'webhook',
    { url, secrets }: { url: string; secrets: readonly string[] },
  ) {
    this.key = `${kind}:${hashSecret(url)}`;
    this.#url = new URL(url);
    this.#signers = secrets.map((secret) => new Webhook(secret));
    setMaxListeners(0, this.closing.signal);
  }

  /** Resolves with nothing once the receiver has answered 2xx. Redirects are not followed. */
  post({ id, payload }: Message): Promise<Failure | undefined> {
    const body = JSON.stringify(payload);
    const now = new Date();
    const headers = {
      'content-type': 'application/json',
      'user-agent': 'Shiplock',
      'webhook-id': id,
      'webhook-timestamp': Math.floor(now.getTime() / 1000),
      'webhook-signature': this.#signers.map((signer) => signer.sign(id, now, body)).join(' '),
    };
    const send = this.#url.protocol === 'https:' ? requestHttps : requestHttp;
    return new Promise((resolve) => {
      let answer: IncomingMessage | undefined;
      let cause: string | undefined;
      const request = send(this.#url, { method: 'POST', headers, signal: this.closing.signal });
      const timer = setTimeout(() => {
        cause = 'ETIMEDOUT';
        request.destroy();
      }, TIMEOUT_MS);
      request
        .on('response', (response) => (answer = response.resume()))
        .on('error', (error: NodeJS.ErrnoException) => (cause ??= error.code))
        .on('close', () => {
          clearTimeout(timer);
          resolve(answer ? failureOf(answer) : { cause: cause ?? 'no answer' });
        })
        .end(body);
    });
  }

  /** Waits for `sending` to end, and cuts its requests off if they are slow to. */
  async close(sending: Promise<unknown>): Promise<void> {
    const cutOff = setTimeout(() => this.closing.abort(), PARTING_MS);
    await sending;
    clearTimeout(cutOff);
  }
}

function failureOf({ statusCode: status = 0, headers }: IncomingMessage): Failure | undefined {
  if (status >= 200 && status < 300) return undefined;
  const retryAfter = headers['retry-after'] ?? '';
  const retryAfterMs = Number(retryAfter) * 1000 || Date.parse(retryAfter) - Date.now() || undefined;
  return { cause: `HTTP ${status}`, status, retryAfterMs };
}
