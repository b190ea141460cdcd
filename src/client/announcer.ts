import type { WorkerBody } from '../contract/index.js';
import type { Api } from './api.js';
import { isWorthRetrying } from './report.js';
import { backoffMs, onAbort, pause } from './timing.js';

const INTERVAL_MS = 5000;

/** Tells the server that an orchestrator is alive, so that claims wait for it for as long as it is busy. */
export class Announcer {
  #busy = false;
  #announcedBusy = false;
  #wake = new AbortController();

  constructor(
    private readonly api: Api,
    private readonly worker: Omit<WorkerBody, 'busy'>,
  ) {}

  /** Becoming busy is announced at once, since a claim's time to start may be nearly over. */
  setBusy(busy: boolean): void {
    this.#busy = busy;
    if (busy && !this.#announcedBusy) this.#wake.abort();
  }

  /** Never rejects: deploys run without announcements too, and the feed reports a token that is refused. */
  async run(signal: AbortSignal): Promise<void> {
    const stopListening = onAbort(signal, () => this.#wake.abort());
    for (let failures = 0; !signal.aborted;) {
      this.#wake = new AbortController();
      const busy = (this.#announcedBusy = this.#busy);
      const sentAt = performance.now();
      try {
        await this.api.announceWorker(
          { ...this.worker, busy },
          { signal, retryMs: 0, timeoutMs: INTERVAL_MS },
        );
        failures = 0;
      } catch (error) {
        failures = isWorthRetrying(error) ? failures + 1 : 0;
      }
      await pause(
        failures > 0 ? backoffMs(failures) : sentAt + INTERVAL_MS - performance.now(),
        this.#wake.signal,
      );
    }
    stopListening();
  }
}
