import { COLOUR_CODE } from '../collections/terminal-codes.js';
import { colourSettings, LogCleaner, withoutColours } from '../wording/log-text.js';
import { inertLines, write } from './output.js';

const RESET = '\x1b[0m';
/** What the next piece could turn into a CI runner's command. */
const UNFINISHED_COMMAND = /(?::|#{1,2}[a-zA-Z]{0,16})$/;

/** Prints a log piece by piece. A terminal gets its colours, and nothing else that it would act on. */
export class LogPrinter {
  private readonly cleaner = new LogCleaner();
  private readonly hasColours = process.stdout.isTTY && process.stdout.hasColors();
  private held = '';
  private isInLine = false;
  /** The codes since the last reset. Each write ends with a reset, so that Ctrl-C leaves no colour behind. */
  private colours: string[] = [];

  async write(piece: string): Promise<void> {
    const text = this.held + this.styled(this.cleaner.write(piece));
    this.held = UNFINISHED_COMMAND.exec(text.slice(-20))?.[0] ?? '';
    await this.print(text.slice(0, text.length - this.held.length));
  }

  async end(): Promise<void> {
    await this.print(this.held + this.styled(this.cleaner.end()));
    if (this.isInLine && process.stdout.isTTY) await write('\n');
  }

  private styled(text: string): string {
    if (!this.hasColours) return withoutColours(text);
    return text.replace(COLOUR_CODE, (_, parameters: string) =>
      colourSettings(parameters)
        .map((setting) => `\x1b[${setting.join(';')}m`)
        .join(''),
    );
  }

  private async print(text: string): Promise<void> {
    if (!text) return;
    this.isInLine = !withoutColours(text).endsWith('\n');
    const before = this.colours.join('');
    const codes = [...this.colours, ...(text.match(COLOUR_CODE) ?? [])];
    this.colours = codes.slice(codes.lastIndexOf(RESET) + 1).slice(-16);
    await write(before + inertLines(text) + (this.colours.length > 0 ? RESET : ''));
  }
}
