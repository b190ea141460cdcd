import { type Database, DatabaseUnavailableError } from '../src/database/database.js';
import { projectStream } from '../src/domain/index.js';
import { Alarm } from '../src/runtime/alarm.js';
import { Loop } from '../src/runtime/loop.js';
import { oncePerTurn } from '../src/runtime/once-per-turn.js';
import { StoreUnavailableError } from '../src/store/errors.js';
import { type EventStore, LOG_START, type Position, type StoredEvent } from '../src/store/event-store.js';
import { Projector } from './projector.js';
import { type DamagedViewError, describeQuarantine, type Quarantine } from './quarantine.js';
import { addToQuarantine, type Checkpoint, ensureViews, readCheckpoint } from './schema.js';
import { VIEWS } from './view.js';

/** The pause after a page, which grows with the page: large batches cost less per event. A waiting reader ends it. */
const GATHER_MS = 30;
const LONGEST_GATHER_MS = 120;
const LARGE_PAGE = 4000;
/** A rebuild writes no event, so only asking shows that it has begun or ended a quarantine. */
const CHECK_QUARANTINE_MS = 500;

/** Gets the events that the views now hold, or nothing when some may have gone by unseen. */
export type AdvanceListener = (events: readonly StoredEvent[] | undefined) => void;

/** The last event that the listeners heard of, and how many events the views had then. */
type LastHeard = Pick<StoredEvent, 'stream' | 'revision' | 'position'> & Pick<Checkpoint, 'seq'>;

interface Reader {
  readonly position: Position;
  readonly resolve: (reached: Checkpoint) => void;
  readonly reject: (error: Error) => void;
}

/** Keeps the views level with the log. Every replica runs one. */
export class ViewRunner {
  /** Read it after `catchUp`. */
  quarantine: Quarantine = {};
  private readonly loop: Loop;
  private readonly quarantineChecks: Loop;
  private readonly gathering = new Alarm();
  private readonly listeners: AdvanceListener[] = [];
  private readonly readers: Reader[] = [];
  private readonly checkCheckpoint = oncePerTurn(() => this.compareWithStored());
  private projector: Projector | undefined;
  /** Readers wait for this, not for the checkpoint, so that a replica knows of a lost claim that it has shown. */
  private announced: Position = LOG_START;
  private lastHeard: LastHeard | undefined;
  private round = new AbortController();

  constructor(
    private readonly database: Database,
    private readonly store: EventStore,
    private readonly onError: (error: unknown, failuresInARow: number) => void,
  ) {
    this.loop = new Loop({
      intervalMs: 0,
      run: (signal) => this.follow(signal),
      onError: (error, failures) => {
        this.failReaders(error);
        onError(error, failures);
      },
    });
    this.quarantineChecks = new Loop({
      intervalMs: CHECK_QUARANTINE_MS,
      run: () => this.checkCheckpoint(),
      onError,
    });
    database.onConnectionLost(() => this.startOver());
    store.onConnectionLost(() => this.startOver());
  }

  start(): void {
    this.loop.start();
    this.quarantineChecks.start();
  }

  async stop(): Promise<void> {
    await Promise.all([this.loop.stop(), this.quarantineChecks.stop()]);
    this.failReaders(new Error('The server is stopping.'));
  }

  onAdvance(listener: AdvanceListener): void {
    this.listeners.push(listener);
  }

  /** Resolves once the views hold every write that any replica had acknowledged when it was called. */
  async catchUp(): Promise<Checkpoint> {
    // A pooler can switch to another database without ending any connection.
    const [position] = await Promise.all([this.store.head(), this.database.shared && this.checkCheckpoint()]);
    return (
      this.checkpointAtOrAfter(position) ??
      new Promise((resolve, reject) => {
        this.readers.push({ position, resolve, reject });
        this.gathering.ring();
      })
    );
  }

  isQuarantined(project: string): boolean {
    return projectStream(project) in this.quarantine;
  }

  /** For a reader that has found damage before the fold did. */
  async quarantineProject({ project, message }: DamagedViewError): Promise<void> {
    if (this.isQuarantined(project)) return;
    this.noteQuarantine(
      await this.database.transaction((transaction) =>
        addToQuarantine(transaction, VIEWS, projectStream(project), message),
      ),
    );
  }

  /** The database may come back with less than it had, so only its checkpoint can say what the views lack. */
  private startOver(): void {
    this.projector = undefined;
    this.round.abort();
  }

  private async compareWithStored(): Promise<void> {
    const { projector, quarantine } = this;
    if (!projector) return;
    const { seq } = projector.checkpoint;
    const stored = await readCheckpoint(this.database, VIEWS).catch((error: unknown) => {
      // Starting over creates views that are missing, and reports any other fault.
      if (error instanceof DatabaseUnavailableError) throw error;
    });
    if (this.projector !== projector) return;
    if (!stored || stored.seq < seq) return this.startOver();
    // What a page has brought meanwhile may be newer.
    if (this.quarantine === quarantine) this.noteQuarantine(stored.quarantine);
  }

  private noteQuarantine(quarantine: Quarantine): void {
    for (const [stream, cause] of Object.entries(quarantine))
      if (!(stream in this.quarantine)) this.onError(new Error(describeQuarantine(stream, cause)), 1);
    this.quarantine = quarantine;
  }

  private checkpointAtOrAfter(position: Position): Checkpoint | undefined {
    return this.announced >= position ? this.projector?.checkpoint : undefined;
  }

  private async follow(stopping: AbortSignal): Promise<void> {
    const round = (this.round = new AbortController());
    const endRound = (): void => round.abort();
    stopping.addEventListener('abort', endRound);
    try {
      const projector = new Projector(this.database, VIEWS, await ensureViews(this.database), this.store);
      const start = await this.startOfRound(projector.checkpoint);
      if (round.signal.aborted) return;
      this.projector = projector;
      this.noteQuarantine(projector.checkpoint.quarantine);
      this.announce(start, undefined);
      for await (const page of this.store.follow(start, round.signal)) {
        await projector.apply(page);
        this.noteQuarantine(projector.checkpoint.quarantine);
        this.noteLastHeard(page.events.at(-1), projector.checkpoint);
        this.announce(page.position, page.events);
        const isBehind = this.readers.length > 0 || page.events.length >= LARGE_PAGE;
        if (!isBehind)
          await this.gathering.wait(
            Math.min(GATHER_MS + page.events.length / 4, LONGEST_GATHER_MS),
            round.signal,
          );
      }
    } finally {
      this.projector = undefined;
      stopping.removeEventListener('abort', endRound);
    }
  }

  /** Other replicas move the checkpoint during a break. The listeners still hear of those events, if they are few. */
  private async startOfRound({ position, seq }: Checkpoint): Promise<Position> {
    const last = this.lastHeard;
    if (!last || last.position >= position || seq - last.seq > LARGE_PAGE) return position;
    // Its position may be no place to go on from if the log has lost it, and a damaged stream must not stop the views.
    const [found] = await this.store.read(last.stream, last.revision, 1).catch(() => []);
    return found?.position === last.position ? last.position : position;
  }

  private noteLastHeard(event: StoredEvent | undefined, { seq }: Checkpoint): void {
    if (event)
      this.lastHeard = { stream: event.stream, revision: event.revision, position: event.position, seq };
  }

  private announce(position: Position, events: readonly StoredEvent[] | undefined): void {
    this.announced = position;
    for (const reader of this.readers.splice(0)) {
      const reached = this.checkpointAtOrAfter(reader.position);
      if (reached) reader.resolve(reached);
      else this.readers.push(reader);
    }
    for (const listener of this.listeners) listener(events);
  }

  private failReaders(cause: unknown): void {
    const error = new StoreUnavailableError('The views cannot be brought up to date.', { cause });
    for (const reader of this.readers.splice(0)) reader.reject(error);
  }
}
