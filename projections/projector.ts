import { isDeepStrictEqual } from 'node:util';
import sql, { raw, type Sql } from 'sql-template-tag';
import type { Database, Queryable } from '../src/database/database.js';
import { CONTROL_STREAM } from '../src/domain/index.js';
import { StoreUnavailableError } from '../src/store/errors.js';
import { type EventStore, type LogPage } from '../src/store/event-store.js';
import { erasedProject, eraseFromViews } from './erasure.js';
import { Fold } from './fold.js';
import { isCausedByEvents } from './quarantine.js';
import { addToQuarantine, ALL_VIEWS, type Checkpoint, readCheckpoint, VIEWS_VERSION } from './schema.js';
import { runInTurn } from './sql.js';
import type { Changes } from './view.js';

/** The events of a page cannot be written, and the database is not at fault. */
class UnfoldableError extends Error {}

/** One event that has failed, and whether it has failed even as a mere row of the audit view. */
interface Culprit {
  readonly cause: string;
  readonly isLeftOut: boolean;
}

/**
 * Writes the pages of one unbroken reading of the log into the views of `schema`. Any number of projectors may do so
 * at once: whichever locks the checkpoint first writes a page, with the checkpoint, and the others skip it.
 * An event that cannot be folded puts its stream into quarantine. After an error, make a new projector.
 */
export class Projector {
  private readonly fold: Fold;

  constructor(
    private readonly database: Database,
    private readonly schema: string,
    public checkpoint: Checkpoint,
    /** For views that are served: each page is checked against it, since a failover may have come after the reading. */
    private readonly store?: EventStore,
  ) {
    this.fold = new Fold(schema);
  }

  /** The database does not say which row it refused, so a page that fails is halved until the event stands alone. */
  async apply(page: LogPage, culprit?: Culprit): Promise<void> {
    if (page.position <= this.checkpoint.position) return;
    // An erasure begins a page, so that the rows which it deletes have all been written.
    const erasure = page.events.findIndex((event, index) => index > 0 && erasedProject(event));
    if (erasure > 0) return this.applyInTwo(page, erasure);
    const slow = page.events.slice(0, 1).some(erasedProject);
    try {
      this.checkpoint = await this.database.transaction(
        (transaction) => this.write(transaction, page, culprit),
        { slow },
      );
    } catch (error) {
      if (!(error instanceof UnfoldableError)) throw error;
      this.fold.forget();
      const { events } = page;
      const half = events.length >> 1;
      if (half > 0) return this.applyInTwo(page, half);
      const [event] = events;
      // Freezes and tokens are part of every project's answers.
      if (!event || event.stream === CONTROL_STREAM || culprit?.isLeftOut) throw error.cause;
      const cause = culprit?.cause ?? `Its event ${event.revision} cannot be folded: ${error.message}`;
      return this.apply(page, { cause, isLeftOut: culprit !== undefined });
    }
  }

  private async applyInTwo({ events, position }: LogPage, cut: number): Promise<void> {
    await this.apply({ events: events.slice(0, cut), position: events[cut - 1]!.position });
    return this.apply({ events: events.slice(cut), position });
  }

  private async write(transaction: Queryable, page: LogPage, culprit?: Culprit): Promise<Checkpoint> {
    const found = await this.lockCheckpoint(transaction);
    if (page.position <= found.position) return found;
    const unwritten = page.events.filter((event) => event.position > found.position);
    const last = unwritten.at(-1);
    if (last && this.store && !(await this.store.holds(last, transaction)))
      throw new StoreUnavailableError('The log has lost events since they were read for the views.');
    let quarantine = culprit
      ? await addToQuarantine(transaction, this.schema, unwritten[0]!.stream, culprit.cause)
      : found.quarantine;
    const erased = unwritten[0] && !culprit && erasedProject(unwritten[0]);
    if (erased) {
      quarantine = await eraseFromViews(transaction, this.schema, erased, quarantine);
      this.fold.forget();
    }
    const reached = { ...found, quarantine, position: page.position, seq: found.seq + unwritten.length };
    try {
      const events = culprit?.isLeftOut ? [] : unwritten;
      const changes = await this.fold.page(transaction, events, found.seq, quarantine);
      await runInTurn(transaction, this.statements(changes, reached));
    } catch (cause) {
      throw isCausedByEvents(cause) ? new UnfoldableError((cause as Error).message, { cause }) : cause;
    }
    return reached;
  }

  private async lockCheckpoint(transaction: Queryable): Promise<Checkpoint> {
    const found = await readCheckpoint(transaction, this.schema, 'for update');
    if (found.version !== VIEWS_VERSION) {
      throw new Error(
        `The views are of version ${found.version} and this release writes ${VIEWS_VERSION}. Upgrade Shiplock.`,
      );
    }
    if (found.seq < this.checkpoint.seq)
      throw new Error('The views have gone back since they were last written.');
    if (found.seq !== this.checkpoint.seq || !isDeepStrictEqual(found.quarantine, this.checkpoint.quarantine))
      this.fold.forget();
    return found;
  }

  private *statements(changes: Changes, { position, seq }: Checkpoint): Iterable<Sql> {
    if (changes.events.length > 0) for (const view of ALL_VIEWS) yield* view.write(this.schema, changes);
    yield sql`update ${raw(this.schema)}.checkpoint set position = ${String(position)}, seq = ${seq}`;
  }
}
