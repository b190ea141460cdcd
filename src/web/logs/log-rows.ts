import { LogCleaner, withoutColours } from '../../wording/log-text.js';

/** A longer line takes several rows, since a browser lays out a very wide one slowly. */
const ROW = /(?:\p{Cc}\[[\d;]*m|[^]){1,1000}/gu;
const LONGEST_ROW = 1000;

/** A log as rows of text, in which colours are the only control codes. */
export class LogRows {
  readonly rows: string[] = [''];
  private readonly pieces: string[] = [];
  private readonly cleaner = new LogCleaner();
  /** The rows as they are searched, made when that is first needed. */
  private readonly searchable: string[] = [];
  characters = 0;

  /** Without the empty row after a final line break. */
  get count(): number {
    return this.rows.length - (this.rows.at(-1) ? 0 : 1);
  }

  add(piece: string, isLast: boolean): void {
    const text = this.cleaner.write(piece) + (isLast ? this.cleaner.end() : '');
    this.pieces.push(text);
    this.characters += text.length;
    const lines = (this.rows.pop()! + text).split('\n');
    this.searchable.length = Math.min(this.searchable.length, this.rows.length);
    for (const line of lines) {
      if (line.length <= LONGEST_ROW) this.rows.push(line);
      else for (const row of line.match(ROW)!) this.rows.push(row);
    }
  }

  /** The indexes of the rows that hold the text, in any case. */
  find(text: string): number[] {
    const { rows, searchable } = this;
    while (searchable.length < rows.length)
      searchable.push(withoutColours(rows[searchable.length]!).toLowerCase());
    const wanted = text.toLowerCase();
    const found: number[] = [];
    searchable.forEach((row, index) => row.includes(wanted) && found.push(index));
    return found;
  }

  plainText(): string[] {
    return this.pieces.map(withoutColours);
  }
}
