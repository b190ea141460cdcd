import { EventEmitter } from 'node:events';
import { CliError, signalExitCode } from '../exit.js';

/** From its creation on, the signals that would end the process abort `signal` instead, and later ones emit `again`. */
export class Interrupts extends EventEmitter<{ again: [NodeJS.Signals] }> {
  /** The first one that came. */
  received: NodeJS.Signals | undefined;
  private readonly controller = new AbortController();

  constructor() {
    super();
    this.setMaxListeners(0);
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const) {
      process.on(name, () => {
        const again = this.received !== undefined;
        this.received ??= name;
        if (again) this.emit('again', name);
        else this.controller.abort(new CliError(`Interrupted by ${name}.`, signalExitCode(name)));
      });
    }
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }
}
