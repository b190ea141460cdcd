import { codesIn } from '../../collections/terminal-codes.js';

/** Text as a reader of the log sees it, without colours and other codes, and the way back to places in the original. */
export class ShownText {
  readonly text: string;
  private readonly codes: readonly (readonly [start: number, end: number])[];
  /** Where each code was, in `text`. */
  private readonly places: number[] = [];

  constructor(original: string) {
    this.codes = codesIn(original);
    let [text, position] = ['', 0];
    for (const [start, end] of this.codes) {
      text += original.slice(position, start);
      this.places.push(text.length);
      position = end;
    }
    this.text = text + original.slice(position);
  }

  /** Where the character at `index` is in the original. */
  originalIndex(index: number): number {
    // A binary search, since a piece of output can hold thousands of both codes and secrets.
    let [low, high] = [0, this.places.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.places[middle]! <= index) low = middle + 1;
      else high = middle;
    }
    return low === 0 ? index : this.codes[low - 1]![1] + index - this.places[low - 1]!;
  }

  /** The last place in the original, up to `index`, that is not inside a code. */
  outsideCodes(index: number): number {
    return this.codes.findLast(([start, end]) => start < index && index < end)?.[0] ?? index;
  }
}
