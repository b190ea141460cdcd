import type { BatchAnswer, BatchRequest } from '../contract/index.js';
import { LIMITS } from '../contract/limits.js';
import { hasCode, refusal, ShiplockError, unexpectedAnswer } from './errors.js';
import { onAbort } from './timing.js';

/** Several batches under way let this process, the server and its database work at the same time. */
const CALLS_PER_BATCH = 32;
/** A UTF-16 unit is at most three bytes of UTF-8. */
const CHARACTERS_PER_BATCH = LIMITS.batchBytes / 3;

/** A batch is answered when its slowest entry is, which can take this long. */
export const SLOWEST_BATCH_MS = 5000;

export interface BatchedCall {
  readonly request: BatchRequest;
  readonly timeoutMs: number;
  readonly signal?: AbortSignal;
  readonly onSend?: () => void;
  readonly sendAlone: () => Promise<unknown>;
}

interface Waiting {
  readonly call: BatchedCall;
  readonly resolve: (answer: unknown) => void;
  readonly reject: (error: unknown) => void;
}

/** Browsers have no `setImmediate`, and too few calls to need it. */
const afterThisTurn: (task: () => void) => unknown =
  'setImmediate' in globalThis ? (task) => setImmediate(task) : queueMicrotask;

/** Sends the commands of one turn of the event loop in shared requests. A lone command goes to its own route. */
export class Batcher {
  #waiting: Waiting[] = [];
  #isSupported = true;

  /** `post` sends the text of a batch. */
  constructor(
    private readonly origin: string,
    private readonly post: (json: string, timeoutMs: number) => Promise<unknown>,
  ) {}

  add(call: BatchedCall): Promise<unknown> {
    if (!this.#isSupported) return call.sendAlone();
    const { signal } = call;
    const answer = new Promise((resolve, reject) => {
      if (this.#waiting.push({ call, resolve, reject }) === 1) afterThisTurn(() => this.#flush());
    });
    if (!signal) return answer;
    return new Promise((resolve, reject) => {
      const stopListening = onAbort(signal, () => reject(signal.reason as Error));
      answer.finally(stopListening).then(resolve, reject);
    });
  }

  #flush(): void {
    const waiting = this.#waiting.filter(({ call }) => !call.signal?.aborted);
    this.#waiting = [];
    if (waiting.length <= 1) return waiting.forEach(sendAlone);
    let batch: { entries: Waiting[]; texts: string[]; length: number } | undefined;
    for (const entry of waiting) {
      let text: string;
      try {
        text = JSON.stringify(entry.call.request);
      } catch (error) {
        entry.reject(error);
        continue;
      }
      if (
        batch &&
        (batch.entries.length === CALLS_PER_BATCH || batch.length + text.length > CHARACTERS_PER_BATCH)
      ) {
        void this.#send(batch.entries, batch.texts);
        batch = undefined;
      }
      batch ??= { entries: [], texts: [], length: 0 };
      batch.entries.push(entry);
      batch.texts.push(text);
      batch.length += text.length + 1;
    }
    if (batch) void this.#send(batch.entries, batch.texts);
  }

  async #send(entries: Waiting[], texts: string[]): Promise<void> {
    if (entries.length === 1) return entries.forEach(sendAlone);
    try {
      for (const { call } of entries) call.onSend?.();
      const timeoutMs = Math.min(...entries.map(({ call }) => call.timeoutMs));
      const { answers } = (await this.post(
        `{"requests":[${texts.join()}]}`,
        timeoutMs,
      )) as Partial<BatchAnswer>;
      if (answers?.length !== entries.length) throw unexpectedAnswer(this.origin, 200);
      answers.forEach(({ status, body }, index) => {
        if (status < 300) entries[index]!.resolve(body);
        else entries[index]!.reject(refusal(this.origin, status, body));
      });
    } catch (error) {
      if (hasCode(error, 'unreachable', 'store_unavailable', 'internal_error')) {
        // Each call notes on its error what its own earlier attempts may have done.
        for (const { reject } of entries) reject(new ShiplockError(error.code, error.message, error));
        return;
      }
      // The batch itself was refused, as by an older server or a gateway. Every command is safe to send again.
      if (hasCode(error, 'not_found', 'forbidden', 'unexpected_answer')) this.#isSupported = false;
      entries.forEach(sendAlone);
    }
  }
}

function sendAlone({ call, resolve, reject }: Waiting): void {
  call.sendAlone().then(resolve, reject);
}
