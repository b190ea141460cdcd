/** A sleep for one sleeper that can be cut short. A ring while no one sleeps is kept for the next sleep. */
export class Alarm {
  private rung = false;
  private interrupt: (() => void) | undefined;

  ring(): void {
    this.rung = true;
    this.interrupt?.();
  }

  /** Resolves after `ms`, on a ring or on an abort, whichever is first. It never rejects. */
  async wait(ms: number, signal?: AbortSignal): Promise<void> {
    if (!this.rung && !signal?.aborted) {
      await new Promise<void>((resolve) => {
        const finish = (): void => {
          clearTimeout(timer);
          signal?.removeEventListener('abort', finish);
          this.interrupt = undefined;
          resolve();
        };
        const timer = setTimeout(finish, ms);
        signal?.addEventListener('abort', finish);
        this.interrupt = finish;
      });
    }
    this.rung = false;
  }
}
