import { Injectable } from '@nestjs/common';
import { Database } from '../../database/database.js';
import { probeWrite } from '../../store/postgres/probe-write.js';
import { Uptime } from '../clock/uptime.js';

/** Anyone may ask whether a replica is ready, so asking often must not mean writing often. */
const TRUSTED_FOR_MS = 500;

/** Finds out whether the store takes writes. It cannot wait for a command to show that: an unready replica gets none. */
@Injectable()
export class WriteCheck {
  private checking: Promise<void> | undefined;
  private passedAt = -Infinity;
  private failuresCleared = 0;

  constructor(
    private readonly database: Database,
    private readonly uptime: Uptime,
  ) {}

  /** Rejects unless a command could be decided and stored. */
  async requireWritable(): Promise<void> {
    const hasFailed = this.uptime.writeFailures > this.failuresCleared;
    if (hasFailed || performance.now() - this.passedAt > TRUSTED_FOR_MS)
      await (this.checking ??= this.check().finally(() => (this.checking = undefined)));
  }

  private async check(): Promise<void> {
    const { writeFailures } = this.uptime;
    await probeWrite(this.database, { needsRoom: writeFailures > this.failuresCleared });
    // The clock sync also needs the event store's leader, which may be another server.
    await this.uptime.whenFresh();
    this.failuresCleared = writeFailures;
    this.passedAt = performance.now();
  }
}
