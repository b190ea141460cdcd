import type { Database, Queryable } from '../src/database/database.js';
import type { LogPage } from '../src/store/event-store.js';
import type { Statement } from './columns.js';
import { Fold } from './fold.js';
import { ALL_VIEWS, type Checkpoint, readCheckpoint, VIEWS_VERSION } from './schema.js';
import type { Changes } from './view.js';

/**
 * Writes the pages of one unbroken reading of the log into the views of `schema`. Any number of projectors may do so
 * at once: whichever locks the checkpoint first writes a page, with the checkpoint, and the others skip it.
 * After an error, make a new one.
 */
export class Projector {
  private readonly fold: Fold;

  constructor(
    private readonly database: Database,
    private readonly schema: string,
    public checkpoint: Checkpoint,
  ) {
    this.fold = new Fold(schema);
  }

  async apply(page: LogPage): Promise<void> {
    if (page.position <= this.checkpoint.position) return;
    this.checkpoint = await this.database.transaction(async (transaction) => {
      const found = await readCheckpoint(transaction, this.schema, 'for update');
      if (found.version !== VIEWS_VERSION) {
        throw new Error(
          `The views are of version ${found.version} and this release writes ${VIEWS_VERSION}. Upgrade Shiplock.`,
        );
      }
      if (found.seq < this.checkpoint.seq)
        throw new Error('The views have gone back since they were last written.');
      if (found.seq !== this.checkpoint.seq) this.fold.forget();
      if (page.position <= found.position) return found;

      const unwritten = page.events.filter((event) => event.position > found.position);
      const reached = { ...found, position: page.position, seq: found.seq + unwritten.length };
      const changes = await this.fold.page(transaction, unwritten, found.seq);
      await sendAll(transaction, this.statements(changes, reached));
      return reached;
    });
  }

  private *statements(changes: Changes, { position, seq }: Checkpoint): Iterable<Statement> {
    if (changes.events.length > 0) for (const view of ALL_VIEWS) yield* view.write(this.schema, changes);
    yield {
      sql: `update ${this.schema}.checkpoint set position = $1, seq = $2`,
      values: [String(position), seq],
    };
  }
}

/** Each statement is sent as soon as it is made, so the database is at work while the next one is. */
async function sendAll(transaction: Queryable, statements: Iterable<Statement>): Promise<void> {
  const sent: Promise<unknown>[] = [];
  try {
    for (const { sql, values } of statements) sent.push(transaction.query(sql, values));
  } finally {
    await Promise.all(sent);
  }
}
