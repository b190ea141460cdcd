import type { Api } from './api.js';
import type { DeploymentRef } from './deployment-commands.js';
import { hasCode } from './errors.js';
import { LogBuffer } from './log-buffer.js';
import { Masker } from './masking/masker.js';
import { isWorthRetrying } from './report.js';
import { backoffMs, pause } from './timing.js';

/** After a write, text is gathered this long, unless it fills a chunk. */
const GATHER_MS = 400;
/** A flush sends in order for this long, and then has as long again with the last lines first. */
const FLUSH_STAGE_MS = 1000;
export const LONGEST_FLUSH_MS = 2 * FLUSH_STAGE_MS;

/** A server that has too many logs to write must still read each one that it refuses. */
function retryDelayMs(error: unknown, failuresInARow: number): number {
  return backoffMs(failuresInARow) * (hasCode(error, 'rate_limited') ? 5 : 1);
}

/** Sends a deployment's log in the background, a chunk at a time, so that writing to it never waits and never fails. */
export class LogSender {
  readonly #api: Api;
  readonly #deployment: DeploymentRef;
  readonly #claimToken: string;
  readonly #masker: Masker;
  readonly #buffer = new LogBuffer();
  /** Where this sender's text starts in the log, since another process may have written under the same claim. */
  #base: number | undefined;
  /** Set while there is something to send, and aborted when that is over. */
  #sending: AbortController | undefined;
  #attempt = new AbortController();
  #sentAt = -Infinity;
  #isFlushing = false;
  #isClosed = false;
  #failure: unknown;

  constructor(api: Api, { project, id }: DeploymentRef, claimToken: string) {
    this.#api = api;
    this.#deployment = { project, id };
    this.#claimToken = claimToken;
    this.#masker = new Masker([claimToken, ...api.secrets()]);
  }

  write(text: string): void {
    this.#add(this.#masker.write(text));
  }

  #add(text: string): void {
    if (this.#isClosed) return;
    this.#buffer.add(text);
    if (!this.#sending) void this.#sendAll((this.#sending = new AbortController()));
  }

  /** Resolves when all has been sent, or after two seconds. Sending goes on afterwards. */
  async flush(): Promise<void> {
    const held = this.#masker.end();
    if (held) this.#add(held);
    const sent = this.#sending?.signal;
    if (!sent) return;
    this.#isFlushing = true;
    await pause(FLUSH_STAGE_MS, sent);
    if (sent.aborted) return;
    // The last lines say why it failed. The server puts the earlier ones in their place when they come.
    if (this.#buffer.putEndFirst() || hasCode(this.#failure, 'rate_limited')) this.#attempt.abort();
    await pause(FLUSH_STAGE_MS, sent);
  }

  /** Flushes and stops. `onIncomplete` hears why, if a part of the log has not reached the server. */
  async close(onIncomplete?: (error: unknown) => void): Promise<void> {
    await this.flush();
    this.#isClosed = true;
    this.#attempt.abort();
    this.#sending?.abort();
    if (this.#buffer.chunkCount > 0)
      onIncomplete?.(this.#failure ?? new Error('The server did not take it in time.'));
  }

  async #sendAll(sending: AbortController): Promise<void> {
    for (let failures = 0; !this.#isClosed && (this.#base === undefined || this.#buffer.chunkCount > 0);) {
      // In short steps, so that a flush or a full chunk ends the wait.
      while (this.#isGathering()) await pause(GATHER_MS / 8);
      const { signal } = (this.#attempt = new AbortController());
      try {
        if (!this.#isClosed) await this.#sendOne(signal);
        failures = 0;
        this.#failure = undefined;
      } catch (error) {
        if (signal.aborted) continue;
        this.#failure = error;
        if (isWorthRetrying(error)) await pause(retryDelayMs(error, ++failures), signal);
        else this.#isClosed = true;
      }
    }
    this.#sending = undefined;
    sending.abort();
  }

  #isGathering(): boolean {
    return !this.#isFlushing && this.#buffer.chunkCount < 2 && performance.now() < this.#sentAt + GATHER_MS;
  }

  async #sendOne(signal: AbortSignal): Promise<void> {
    const send = (offset: number, text: string): ReturnType<Api['writeLog']> =>
      this.#api.writeLog(
        this.#deployment,
        { claimToken: this.#claimToken, offset, text },
        { signal, retryMs: 0 },
      );
    this.#base ??= (await send(0, '')).next;
    const chunk = this.#buffer.peek();
    if (!chunk) return;
    const sentAt = performance.now();
    const { next, conflict } = await send(this.#base + chunk.offset, chunk.text);
    if (conflict) return void (this.#base = next - chunk.offset);
    this.#buffer.remove(chunk);
    this.#sentAt = sentAt;
  }
}
