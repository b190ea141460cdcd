import { isContinuationByte } from '../collections/utf8.js';
import { LIMITS } from '../contract/limits.js';

/** Even if JSON writes every byte as six, it fits in a request. */
const CHUNK_BYTES = 64 * 1024;
const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export interface LogChunk {
  /** How many bytes were written before it. */
  readonly offset: number;
  readonly text: string;
}

interface Block {
  readonly offset: number;
  readonly bytes: Uint8Array;
  length: number;
}

/** The text that has yet to reach the server. Like the server, it keeps only the start and the end of a long log. */
export class LogBuffer {
  readonly #blocks: Block[] = [];
  /** The block that takes more text. One that has been sent takes no more, so sending it again is a plain repeat. */
  #open: Block | undefined;
  #written = 0;

  get chunkCount(): number {
    return this.#blocks.length;
  }

  add(text: string): void {
    for (let rest = text; rest;) {
      const block = (this.#open ??= this.#newBlock());
      const { read, written } = encoder.encodeInto(rest, block.bytes.subarray(block.length));
      block.length += written;
      this.#written += written;
      rest = rest.slice(read);
      if (rest) this.#open = undefined;
    }
  }

  /** The chunk to send next. It stays until `remove`. */
  peek(): LogChunk | undefined {
    const [block] = this.#blocks;
    if (block === this.#open) this.#open = undefined;
    return block && { offset: block.offset, text: decoder.decode(block.bytes.subarray(0, block.length)) };
  }

  remove({ offset }: LogChunk): void {
    const index = this.#blocks.findIndex((block) => block.offset === offset);
    if (index >= 0) this.#blocks.splice(index, 1);
  }

  /** Goes on from the end backwards, with the last lines in short chunks. Gives whether another chunk is now the next. */
  putEndFirst(): boolean {
    const [next] = this.#blocks;
    this.#splitAt(this.#written - LIMITS.logShortWriteBytes);
    this.#blocks.sort((one, other) => other.offset - one.offset);
    return this.#blocks[0] !== next;
  }

  /** At the first whole character from `offset` on. */
  #splitAt(offset: number): void {
    const block = this.#blocks.find((each) => each.offset < offset && offset < each.offset + each.length);
    if (!block) return;
    let cut = offset - block.offset;
    while (cut < block.length && isContinuationByte(block.bytes[cut])) cut++;
    if (cut === block.length) return;
    const bytes = new Uint8Array(CHUNK_BYTES);
    bytes.set(block.bytes.subarray(cut, block.length));
    this.#blocks.push({ offset: block.offset + cut, bytes, length: block.length - cut });
    block.length = cut;
    this.#open = undefined;
  }

  #newBlock(): Block {
    // Using a dropped block's memory again keeps a flood of output from outrunning the garbage collector.
    const bytes = this.#dropOne()?.bytes ?? new Uint8Array(CHUNK_BYTES);
    const block = { offset: this.#written, bytes, length: 0 };
    this.#blocks.push(block);
    return block;
  }

  #dropOne(): Block | undefined {
    if (this.#written <= LIMITS.logBytes) return undefined;
    const tailStart = this.#written - (LIMITS.logBytes - LIMITS.logHeadBytes);
    const index = this.#blocks.findIndex(({ offset }) => offset >= LIMITS.logHeadBytes && offset < tailStart);
    return index < 0 ? undefined : this.#blocks.splice(index, 1)[0];
  }
}
