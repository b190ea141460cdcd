import { EventEmitter } from 'node:events';
import { CliError, signalExitCode } from '../exit.js';

export const STOP_SIGNALS: readonly NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'];

/** From its creation on, the signals that would end the process abort `signal` instead, and later ones emit `again`. */
export class Interrupts extends EventEmitter<{ again: [] }> {
  /** The first one that came. */
  received: NodeJS.Signals | undefined;
  private readonly controller = new AbortController();

  constructor() {
    super();
    for (const name of STOP_SIGNALS)
      process.on(name, () => (this.received ? this.emit('again') : this.raise(name)));
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  /** Acts as on two signals, which ends a drain too, when the whole job is known to be ending. */
  raiseFinal(name: NodeJS.Signals): void {
    this.raise(name);
    this.emit('again');
  }

  private raise(name: NodeJS.Signals): void {
    this.received ??= name;
    this.controller.abort(new CliError(`Interrupted by ${name}.`, signalExitCode(name)));
  }
}
