import { setTimeout as sleep } from 'node:timers/promises';
import { suspectRows } from '../../../projections/compare.js';
import type { Projector } from '../../../projections/projector.js';
import { describeQuarantine, type Quarantine } from '../../../projections/quarantine.js';
import { readEvent } from '../../../projections/read-event.js';
import { scratchViews, type Storage } from '../../../projections/rebuild.js';
import { ALL_VIEWS, ensureViews, readCheckpoint, VIEWS_VERSION } from '../../../projections/schema.js';
import { VIEWS } from '../../../projections/view.js';
import type { Verification, VerificationProgress } from '../../contract/index.js';
import { type Database, DatabaseUnavailableError } from '../../database/database.js';
import { GuaranteeCheck, NOT_CHECKED_BY_THE_LOG, type Violation } from '../../guarantees/index.js';
import { rowDifference } from '../../guarantees/views-are-disposable.js';
import { isPlaceholder } from '../../store/erased-events.js';
import { StoreUnavailableError } from '../../store/errors.js';
import { LOG_START, type LogPage, type Position, type StoredEvent } from '../../store/event-store.js';
import { followLog } from '../../store/follow-log.js';
import { withStorage } from './with-storage.js';

const SCRATCH_PREFIX = 'shiplock_verify_';
/** Running replicas bring the views level with the log within this. */
const VIEWS_LAG_MS = 1000;
const LEFT_BEHIND_AFTER_MS = 24 * 3600 * 1000;

export interface VerifyOptions {
  readonly onProgress?: (progress: VerificationProgress) => void;
  readonly signal?: AbortSignal;
}

/** Verifies the storage that `shiplock serve` would use with these variables. */
export function verify(environment: NodeJS.ProcessEnv, options: VerifyOptions): Promise<Verification> {
  return withStorage(environment, (storage) => verifyStorage(storage, options));
}

/** Checks the guarantees over the whole log, and the views against a fresh fold. Replicas can serve throughout. */
export async function verifyStorage(storage: Storage, options: VerifyOptions = {}): Promise<Verification> {
  const { database } = storage;
  const { version } = await ensureViews(database);
  if (version !== VIEWS_VERSION)
    throw new Error('The views were written by another release. Verify with the release that is serving.');
  await dropLeftovers(database);
  const scratch = `${SCRATCH_PREFIX}${Date.now()}_${Math.random().toString(36).slice(2, 8)}`;
  try {
    return await new Verifier(storage, scratch, await scratchViews(database, scratch), options).run();
  } finally {
    await drop(database, scratch);
  }
}

class Verifier {
  private readonly check = new GuaranteeCheck();
  private position = LOG_START;
  private events = 0;
  private expectedEvents = 0;
  private viewsFault: string | undefined;
  private quarantine: Quarantine = {};

  constructor(
    private readonly storage: Storage,
    private readonly scratch: string,
    private readonly projector: Projector,
    private readonly options: VerifyOptions,
  ) {}

  async run(): Promise<Verification> {
    const { database, store } = this.storage;
    const headAtStart = await store.head();
    const kept = await readCheckpoint(database, VIEWS);
    this.expectedEvents = kept.seq;
    this.noteQuarantine(kept.quarantine);
    await this.readTo(kept.position);
    if (this.events < kept.seq) this.viewsFault = 'The views hold events that the log has lost.';
    if ((await readCheckpoint(database, VIEWS)).position < headAtStart) await sleep(VIEWS_LAG_MS);
    // Replicas have written on meanwhile, and the comparison should not have to wade through that.
    if (!this.viewsFault) await this.readTo((await readCheckpoint(database, VIEWS)).position);
    await this.compareViews();
    const differedInErasure = this.viewsFault !== undefined && this.check.awaitsErasure;
    const eventsCompared = this.events;
    // What is written during the check is not expected in the views, but what was there before it is.
    await this.readTo(headAtStart);
    const eventsNotInViews = this.viewsFault ? 0 : this.events - eventsCompared;
    await this.readTo();
    // A placeholder can be read before the head has been seen to reach its erasure.
    if (this.check.awaitsErasure) await this.readTo();
    if (differedInErasure && !this.check.awaitsErasure)
      throw new StoreUnavailableError('A project was erased while the views were compared. Verify again.');

    const violations: Violation[] = this.check.finish();
    if (this.viewsFault) violations.push({ guarantee: 'Views are disposable', message: this.viewsFault });
    return {
      events: this.events,
      eventsNotInViews,
      notChecked: NOT_CHECKED_BY_THE_LOG,
      violations: violations.map(({ guarantee, message, entry }) => {
        if (!entry) return { guarantee, message, event: null };
        const { type, at, requestId } = entry.event;
        return {
          guarantee,
          message,
          event: { stream: entry.stream, revision: entry.revision, type, at, requestId },
        };
      }),
    };
  }

  /** Checks and folds the log up to `until` and no further, or else to its head. */
  private async readTo(until?: Position): Promise<void> {
    const { onProgress, signal } = this.options;
    for await (const page of followLog(this.storage.store, this.position, { until, signal })) {
      await this.fold(page);
      for (const stored of page.events) this.see(stored);
      this.position = page.position;
      this.events += page.events.length;
      onProgress?.({ step: 'log', done: this.events, total: Math.max(this.events, this.expectedEvents) });
    }
  }

  private see(stored: StoredEvent): void {
    if (isPlaceholder(stored)) return this.check.seeErased(stored);
    try {
      this.check.see({ stream: stored.stream, revision: stored.revision, event: readEvent(stored) });
    } catch (error) {
      // That stream is reported already, and the others can still be checked.
      if (!(stored.stream in this.quarantine)) throw error;
    }
  }

  private noteQuarantine(quarantine: Quarantine): void {
    const reports = Object.entries(quarantine).map(([stream, cause]) => describeQuarantine(stream, cause));
    if (reports.length === 0) return;
    this.quarantine = quarantine;
    this.viewsFault = reports.join(' ');
  }

  private async fold(page: LogPage): Promise<void> {
    try {
      if (this.viewsFault) return;
      await this.projector.apply(page);
      this.noteQuarantine(this.projector.checkpoint.quarantine);
    } catch (error) {
      if (error instanceof DatabaseUnavailableError) throw error;
      this.viewsFault = `The log cannot be folded: ${(error as Error).message}`;
    }
  }

  private async compareViews(): Promise<void> {
    const { database } = this.storage;
    for (const [done, view] of ALL_VIEWS.entries()) {
      if (this.viewsFault) return;
      const { table, key } = view;
      // Under this name it is skipped where the table has a primary key.
      const index = `create index if not exists ${table}_pkey on ${this.scratch}.${table} (${key.join(', ')})`;
      await database.transaction((transaction) => transaction.query(index), { slow: true });
      for await (const pairs of suspectRows(database, view, this.scratch, (target) => this.readTo(target))) {
        this.options.signal?.throwIfAborted();
        this.options.onProgress?.({ step: 'views', done, total: ALL_VIEWS.length });
        for (const { kept, rebuilt } of pairs) this.viewsFault ??= rowDifference(table, kept, rebuilt, key);
        if (this.viewsFault) return;
      }
    }
  }
}

/** A run that was killed leaves its scratch views behind. */
async function dropLeftovers(database: Database): Promise<void> {
  const schemas = await database.query<{ name: string }>(
    `select nspname as name from pg_namespace where nspname ~ '^${SCRATCH_PREFIX}[0-9]+_[a-z0-9]*$'`,
  );
  for (const { name } of schemas) {
    if (parseInt(name.slice(SCRATCH_PREFIX.length)) < Date.now() - LEFT_BEHIND_AFTER_MS)
      await drop(database, name);
  }
}

async function drop(database: Database, schema: string): Promise<void> {
  await database.transaction((transaction) => transaction.query(`drop schema if exists ${schema} cascade`), {
    slow: true,
  });
}
