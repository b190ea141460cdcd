import { createCipheriv, hash } from 'node:crypto';

/** Repeatable choices: the key stream of a cipher whose key is the seed. */
export class Random {
  private readonly stream;
  private block = Buffer.alloc(0);
  private used = 0;

  constructor(seed: number | string) {
    this.stream = createCipheriv('aes-256-ctr', hash('sha256', String(seed), 'buffer'), Buffer.alloc(16));
  }

  between(least: number, most: number) {
    return least + (this.bytes(4).readUInt32BE() / 2 ** 32) * (most - least);
  }

  whole(least: number, most: number) {
    return Math.floor(this.between(least, most + 1));
  }

  chance(probability: number) {
    return this.between(0, 1) < probability;
  }

  sometimes<Value>(probability: number, value: Value) {
    return this.chance(probability) ? value : undefined;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.whole(0, items.length - 1)]!;
  }

  uuid() {
    return this.bytes(16)
      .toString('hex')
      .replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  }

  private bytes(count: number) {
    if (this.used + count > this.block.length) {
      this.block = this.stream.update(Buffer.alloc(4096));
      this.used = 0;
    }
    return this.block.subarray(this.used, (this.used += count));
  }
}
