import type { BatchAnswer } from '../contract/index.js';
import { LIMITS } from '../contract/limits.js';
import { hasCode, refusal, ShiplockError, unexpectedAnswer } from './errors.js';
import { onAbort } from './timing.js';

/** Several batches under way let this process, the server and its database work at the same time. */
const CALLS_PER_BATCH = 32;
/** A UTF-16 unit is at most three bytes of UTF-8. */
const CHARACTERS_PER_BATCH = LIMITS.batchBytes / 3;

/** A batch is answered when its slowest entry is. The server takes up to 5 s for that, and the network some more. */
export const SLOWEST_BATCH_MS = 10_000;
/** A refusal of the route may come from a gateway in front of a server that is restarting. */
const PAUSE_AFTER_REFUSAL_MS = 60_000;

export interface BatchedCall {
  /** The entry, as JSON. */
  readonly json: string;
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

/** Taken now, so that a caller's fake timers hold up no request. Browsers have no `process`. */
const afterThisTick: (task: () => void) => void =
  globalThis.process?.nextTick.bind(process) ?? queueMicrotask;

/** Sends the commands of one tick in shared requests. A lone command goes to its own route. */
export class Batcher {
  #waiting: Waiting[] = [];
  #pausedUntil = -Infinity;

  /** `post` sends the text of a batch. */
  constructor(
    private readonly origin: string,
    private readonly post: (json: string, timeoutMs: number) => Promise<unknown>,
  ) {}

  add(call: BatchedCall): Promise<unknown> {
    const { signal } = call;
    const answer = new Promise((resolve, reject) => {
      if (this.#waiting.push({ call, resolve, reject }) === 1) afterThisTick(() => this.#flush());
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
    if (performance.now() < this.#pausedUntil) return waiting.forEach(sendAlone);
    for (const batch of inBatches(waiting)) {
      if (batch.length === 1) batch.forEach(sendAlone);
      else void this.#send(batch);
    }
  }

  async #send(entries: Waiting[]): Promise<void> {
    try {
      for (const { call } of entries) call.onSend?.();
      const timeoutMs = Math.min(...entries.map(({ call }) => call.timeoutMs));
      const json = `{"requests":[${entries.map(({ call }) => call.json).join()}]}`;
      const { answers } = (await this.post(json, timeoutMs)) as Partial<BatchAnswer>;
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
      if (hasCode(error, 'not_found', 'forbidden', 'unexpected_answer'))
        this.#pausedUntil = performance.now() + PAUSE_AFTER_REFUSAL_MS;
      entries.map(hasCode(error, 'unexpected_answer') ? inDoubt : (entry) => entry).forEach(sendAlone);
    }
  }
}

function inBatches(waiting: readonly Waiting[]): Waiting[][] {
  const batches: Waiting[][] = [];
  let length = 0;
  for (const entry of waiting) {
    const batch = batches.at(-1);
    const added = entry.call.json.length + 1;
    if (batch && batch.length < CALLS_PER_BATCH && length + added <= CHARACTERS_PER_BATCH) {
      batch.push(entry);
      length += added;
    } else {
      batches.push([entry]);
      length = added;
    }
  }
  return batches;
}

/** After an answer that was not Shiplock's, the command may have been carried out. */
function inDoubt(entry: Waiting): Waiting {
  const reject = (error: unknown): void => {
    if (error instanceof ShiplockError && error.transient) error.outcomeUnknown = true;
    entry.reject(error);
  };
  return { ...entry, reject };
}

function sendAlone({ call, resolve, reject }: Waiting): void {
  call.sendAlone().then(resolve, reject);
}
