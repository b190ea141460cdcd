import { DatabaseUnavailableError } from '../../dist/src/database/database.js';
import { groupBy } from '../../src/collections/group-by.js';
import { HistoryRecord } from './history-record.js';
import { BLOCKED, lines, type Row, type Session, type Statement } from './statement.js';
import { ViewTables } from './view-tables.js';
import { EPOCH, Process, type World } from './world.js';

export interface EventRow {
  readonly position: number;
  readonly stream: string;
  readonly revision: number;
  readonly id: string;
  readonly type: string;
  readonly body: string;
  /** In the world's time, which no fault moves. */
  readonly committedAt: number;
}

/** All that the database held at one moment. */
export type Copy = ReturnType<Postgres['copy']>;

const elements = (array: string) => (array === '{}' ? [] : array.slice(1, -1).split(','));

/** Stands in for PostgreSQL, by knowing each statement that the replicas send. Any other fails the run. */
export class Postgres {
  readonly process = new Process();
  readonly history = new HistoryRecord();
  readonly viewTables = new ViewTables();
  log: EventRow[] = [];
  isDown = false;
  hasGoneBack = false;
  /** The log cannot grow, while rows that are updated in place still find room. */
  isFull = false;
  clockSkewMs = 0;
  private streams = new Map<string, EventRow[]>();
  private snapshots = new Map<string, { revision: number; event_id: string; state: string }>();
  private workers = new Map<string, Row>();
  private readonly locks = new Map<string, Session>();
  private readonly transactions = new Set<Session>();
  private readonly prepared = new Map<string, { statement: Statement; schema: string }>();
  private uptime: Row = { aliveAt: null, shiftMs: null };

  constructor(
    private readonly world: World,
    private readonly viewsVersion: number,
  ) {}

  clock() {
    return EPOCH + this.world.now + this.clockSkewMs;
  }

  steadyTime() {
    return this.clock() - this.uptime.shiftMs;
  }

  crash() {
    this.isDown = true;
    this.history.restarts++;
    for (const session of [...this.transactions, ...this.locks.values()]) session.isOpen = false;
    this.transactions.clear();
  }

  copy() {
    const { log, viewTables, snapshots, uptime, history, world } = this;
    const tables = { log: [...log], schemas: viewTables.copy(), snapshots: new Map(snapshots) };
    return {
      ...tables,
      workers: new Map(this.workers),
      uptime: structuredClone(uptime),
      history: history.row,
      takenAt: world.now,
    };
  }

  goBackTo(copy: Copy) {
    this.hasGoneBack = true;
    this.log = [...copy.log];
    this.streams = groupBy(this.log, ({ stream }) => stream);
    this.viewTables.goBackTo(copy.schemas);
    this.snapshots = new Map(copy.snapshots);
    this.workers = new Map(copy.workers);
    this.uptime = structuredClone(copy.uptime);
    this.history.row = copy.history;
  }

  /** A backup holds nothing else. */
  keepOnlyTheLog() {
    const empty = new Postgres(this.world, this.viewsVersion);
    this.goBackTo({ ...empty.copy(), log: this.log });
  }

  execute(sql: string, values: readonly unknown[], session: Session) {
    if (!this.prepared.has(sql)) {
      const statement = this.statements.find(([pattern]) => pattern.test(sql))?.[1];
      if (!statement) throw new Error(`The simulated database does not know this statement: ${sql}`);
      this.prepared.set(sql, { statement, schema: /(shiplock_\w+)\./.exec(sql)?.[1] ?? '' });
    }
    const { statement, schema } = this.prepared.get(sql)!;
    return statement(values as any[], session, schema, sql);
  }

  /** The revision check. */
  isHead(stream: string, revision: number, id: string) {
    const head = this.streams.get(stream)?.at(-1);
    return (head?.revision ?? -1) === revision && (head?.id ?? 'null') === id;
  }

  private holds(position: number, id: string | null) {
    return id === null || this.log[position - 1]?.id === id;
  }

  private lock(name: string, session: Session, rows: () => object[]) {
    const holder = this.locks.get(name);
    if (holder?.isOpen && holder !== session) return BLOCKED;
    this.locks.set(name, session);
    return rows();
  }

  private readonly append: Statement = ([deadline, names, expected, heads, ...events]) => {
    const [clock, log_head] = [this.clock(), this.log.length];
    if (clock > deadline) return [{ log_head: null, clock, unwritten: null, replayed: null }];
    const [checkedVersion, knownPosition, knownId] = events.slice(5);
    if (
      checkedVersion !== null &&
      (checkedVersion !== this.history.version || !this.holds(knownPosition, knownId))
    )
      return [{ log_head: null, clock, history_changed: true }];
    const sent = lines(events[0]).map((stream, n) => ({
      stream,
      revision: Number(elements(events[1])[n]),
      id: elements(events[2])[n]!,
      type: lines(events[3])[n]!,
      body: lines(events[4])[n]!,
    }));
    const unwritten = lines(names).filter(
      (stream, n) => !this.isHead(stream, Number(elements(expected)[n]), elements(heads)[n]!),
    );
    const replayed = sent
      .filter(({ stream, revision, id }) => this.streams.get(stream)?.[revision]?.id === id)
      .map(({ stream }) => stream);
    for (const event of sent) {
      if (unwritten.includes(event.stream) || replayed.includes(event.stream)) continue;
      if (this.isFull) throw new DatabaseUnavailableError('No space left on device');
      const rows = this.streams.get(event.stream) ?? [];
      const row = {
        ...event,
        position: this.log.length + 1,
        revision: rows.length,
        committedAt: this.world.now,
      };
      this.log.push(row);
      rows.push(row);
      this.streams.set(event.stream, rows);
    }
    return [
      {
        log_head,
        clock,
        unwritten: [...unwritten, ...replayed],
        replayed,
        last_id: this.log.at(-1)?.id ?? null,
      },
    ];
  };

  private readonly announceWorker: Statement = ([principal, project, environment, scope, ready, busy]) => {
    const key = `${principal} ${project} ${environment}`;
    const { readyUntil = 0, busyUntil = 0 } = this.workers.get(key) ?? {};
    const untils = { readyUntil: Math.max(readyUntil, ready), busyUntil: Math.max(busyUntil, busy) };
    this.workers.set(key, { project, environment, scope, ...untils });
    return [{}];
  };

  private readonly writeUptime: Statement = ([
    aliveAt,
    resumedAt,
    shiftMs,
    machineOffset,
    expectedShiftMs,
  ]) => {
    const old = this.uptime;
    if (old.shiftMs !== null && old.shiftMs !== expectedShiftMs) return [];
    this.uptime = { aliveAt, resumedAt, shiftMs, machineOffset };
    for (const time of old.shiftMs === shiftMs ? ['aliveAt', 'resumedAt'] : [])
      this.uptime[time] = Math.max(this.uptime[time], old[time]);
    return [{ resumedAt: this.uptime.resumedAt }];
  };

  private checkpoint(schema: string) {
    return [{ ...this.viewTables.views(schema).checkpoint, version: this.viewsVersion }];
  }

  private readonly statements: [RegExp, Statement][] = [
    [/^begin$/, (_, session) => (this.transactions.add(session), [])],
    [
      /^commit$/,
      (_, session) => {
        session.writes.forEach((write) => write());
        session.isOpen = false;
        this.transactions.delete(session);
        return [];
      },
    ],
    [/call shiplock\.append/, this.append],
    [
      /from shiplock\.history,/,
      ([position, id]) => [
        { ...this.history.read(), now: this.clock(), hasKnownEvent: this.holds(position, id) },
      ],
    ],
    [/set pending_loss = null/, ([lostAt]) => this.history.noteRecovered(lostAt)],
    [/set pending_loss = \$1/, ([loss, last]) => this.history.noteLoss(JSON.parse(loss), this.clock(), last)],
    // Replicas are listed only under synchronous replication.
    [/from shiplock\.witnesses/, () => []],
    [/into shiplock\.workers/, this.announceWorker],
    [/from shiplock\.workers/, () => [...this.workers.values()]],
    [/join shiplock\.uptime/, () => [{ now: Math.floor(this.clock()), ...this.uptime }]],
    [/into shiplock\.uptime/, this.writeUptime],
    [
      /shiplock\.events\s+where stream/,
      ([name, from, n]) => this.streams.get(name)?.slice(from, from + n) ?? [],
    ],
    [/shiplock\.events where position >/, ([at]) => this.log.slice(at, at + this.world.random.whole(1, 200))],
    [/shiplock\.events order by position desc/, () => this.log.slice(-1)],
    [
      /into shiplock\.snapshots/,
      ([stream, , revision, event_id, state]) => {
        this.snapshots.set(stream, { revision, event_id, state });
        return [];
      },
    ],
    [
      /from shiplock\.snapshots/,
      ([stream, , newerThan]) => [this.snapshots.get(stream)!].filter((row) => row?.revision > newerThan),
    ],
    [/from pg_stat_activity/, () => []],
    [/from pg_locks/, () => (this.world.random.chance(0.5) ? [{}] : [])],
    [/delete from shiplock.sessions/, () => []],
    [/shiplock turn/, ([, stream], session) => this.lock(stream, session, () => [])],
    [/pg_advisory_xact_lock/, (_, session) => this.lock('schema', session, () => [])],
    [/from pg_namespace/, () => [{}]],
    // Only lists read it, and the simulation asks for none.
    [/update \w+\.time_order/, () => []],
    [
      /checkpoint for update/,
      (_, session, schema) => this.lock(schema, session, () => this.checkpoint(schema)),
    ],
    [/from \w+\.checkpoint/, (_, _session, schema) => this.checkpoint(schema)],
    ...this.viewTables.statements,
  ];
}
