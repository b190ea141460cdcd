import { elapsed } from '../wording/index.js';
import { inert } from './output.js';

/** On a terminal, one line that is redrawn each second. Elsewhere, a line for each change. */
export class LiveLine {
  private text = '';
  private since = 0;
  private timer: NodeJS.Timeout | undefined;
  private readonly redraws: boolean;

  constructor(private readonly stream: NodeJS.WriteStream) {
    this.redraws = stream.isTTY && process.env.TERM !== 'dumb';
  }

  /** `since` is the time from which a terminal counts up. */
  show(text: string, since: string): void {
    const changed = text !== this.text;
    this.text = text;
    this.since = Date.parse(since);
    if (this.redraws) {
      this.timer ??= setInterval(() => this.draw(), 1000).unref();
      this.draw();
    } else if (changed) {
      this.stream.write(`${inert(text)}\n`);
    }
  }

  clear(): void {
    if (this.timer) this.stream.write('\r\x1b[K');
    clearInterval(this.timer);
    this.timer = undefined;
  }

  /** With wrapping off, a long line stays one row and can be overwritten. */
  private draw(): void {
    this.stream.write(`\r\x1b[K\x1b[?7l[${elapsed(Date.now() - this.since)}] ${inert(this.text)}\x1b[?7h`);
  }
}
