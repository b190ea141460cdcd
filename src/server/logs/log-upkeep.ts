import type { Database } from '../../database/database.js';

/** Each chore then takes about 10 ms. Left to the embedded database's own upkeep, each takes 40 to 60 ms. */
const CHORES_AFTER_BYTES = 4 * 1024 * 1024;
const CHORES = ['vacuum (index_cleanup off) shiplock.deploy_log_chunks', 'checkpoint'];

/** The embedded database does its chores on the thread that answers heartbeats, so those for logs come in small steps. */
export class LogUpkeep {
  private bytesSinceChores = 0;

  constructor(private readonly database: Pick<Database, 'shared' | 'query'>) {}

  async afterStoring(bytes: number): Promise<void> {
    this.bytesSinceChores += bytes;
    if (this.database.shared || this.bytesSinceChores < CHORES_AFTER_BYTES) return;
    this.bytesSinceChores = 0;
    for (const chore of CHORES) await this.database.query(chore);
  }
}
