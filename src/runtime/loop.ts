import { Alarm } from './alarm.js';

export interface LoopOptions {
  /** One round of work. It should end soon after `signal` aborts. */
  readonly run: (signal: AbortSignal) => Promise<void>;
  /** The pause between rounds, unless the loop is woken. */
  readonly intervalMs: number;
  /** The longest pause after repeated failures. Waking does not shorten it. */
  readonly maxBackoffMs?: number;
  readonly onError: (error: unknown, failuresInARow: number) => void;
}

const FIRST_BACKOFF_MS = 50;
const DEFAULT_MAX_BACKOFF_MS = 1000;

/** The one shape of background work: rounds that never overlap, outlive errors, and end before `stop` resolves. */
export class Loop {
  private readonly stopping = new AbortController();
  private readonly alarm = new Alarm();
  private finished: Promise<void> | undefined;

  constructor(private readonly options: LoopOptions) {}

  start(): void {
    this.finished ??= this.repeat();
  }

  /** Starts the next round now, or straight after the one under way. */
  wake(): void {
    this.alarm.ring();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.finished;
  }

  private async repeat(): Promise<void> {
    const { run, intervalMs, maxBackoffMs = DEFAULT_MAX_BACKOFF_MS, onError } = this.options;
    const { signal } = this.stopping;
    let failures = 0;
    while (!signal.aborted) {
      const startedAt = performance.now();
      try {
        await run(signal);
        failures = 0;
        await this.alarm.wait(intervalMs, signal);
      } catch (error) {
        if (signal.aborted) return;
        // A round that worked for a long time before it failed starts a new run of failures.
        if (performance.now() - startedAt > 10 * maxBackoffMs) failures = 0;
        onError(error, ++failures);
        await new Alarm().wait(Math.min(FIRST_BACKOFF_MS * 2 ** (failures - 1), maxBackoffMs), signal);
      }
    }
  }
}
