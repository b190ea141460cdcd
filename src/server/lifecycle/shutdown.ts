import type { ServerResponse } from 'node:http';

/** Tells long-lived requests that the server is stopping, so that they end and let it. */
export class Shutdown {
  hasBegun = false;
  private readonly open = new Set<AbortController>();

  /** A signal that aborts when the server stops or the client goes away. */
  signalFor(response: ServerResponse): AbortSignal {
    if (this.hasBegun || response.destroyed) return AbortSignal.abort();
    const controller = new AbortController();
    this.open.add(controller);
    response.once('close', () => {
      this.open.delete(controller);
      controller.abort();
    });
    return controller.signal;
  }

  begin(): void {
    this.hasBegun = true;
    for (const controller of this.open) controller.abort();
  }
}
