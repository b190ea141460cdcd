import { setTimeout as sleep } from 'node:timers/promises';
import type { Queryable } from '../../database/database.js';

const GATHER_MS = 25;
/** How long logs count as sharing the database after two of them were written to in turn. */
const SHARED_MS = 1000;

/**
 * Makes the writes of many logs durable together: they commit without waiting for the disk, and one commit that does
 * wait covers all before it. That wait is two thirds of a write, and it stops the embedded database's whole process.
 */
export class SharedCommit {
  private underWay: Promise<unknown> = Promise.resolve();
  private next: Promise<unknown> | undefined;
  private lastWriter: string | undefined;
  private sharedAt = -Infinity;

  constructor(private readonly database: Queryable) {}

  /** Resolves once all that has been written so far is durable. A log that is alone waits for no other. */
  async afterWriteOf(deploymentId: string): Promise<void> {
    if (deploymentId !== (this.lastWriter ?? deploymentId)) this.sharedAt = performance.now();
    this.lastWriter = deploymentId;
    await (this.next ??= this.commitNext());
  }

  private async commitNext(): Promise<unknown> {
    await this.underWay.catch(() => undefined);
    if (performance.now() - this.sharedAt < SHARED_MS) await sleep(GATHER_MS);
    this.next = undefined;
    this.underWay = this.database.query(
      `insert into shiplock.settings values ('log_commit', '') on conflict (name) do update set value = ''`,
    );
    return this.underWay;
  }
}
