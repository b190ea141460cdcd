import { DatabaseUnavailableError } from '../../dist/src/database/database.js';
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

/** A transaction's writes, which others see once it commits. */
export class Session {
  readonly writes: (() => void)[] = [];
  isOpen = true;
}

class Views {
  checkpoint = { position: '0', seq: 0 };
  readonly environments = new Map<
    string,
    { project: string; environment: string; dueAt: number; bytes: number; body: string }
  >();
  readonly deployments = new Map<string, string>();
  readonly milestones = new Map<string, string>();
  readonly audit: string[] = [];
}

/** The answer to a statement that must wait for a lock. */
export const BLOCKED = Symbol('blocked');

type Statement = (values: any[], session: Session, schema: string) => object[] | typeof BLOCKED;

const lines = (text: string) => (text ? text.split('\n') : []);
const elements = (array: string) => (array === '{}' ? [] : array.slice(1, -1).split(','));

/** Stands in for PostgreSQL, by knowing each statement that the replicas send. Any other fails the run. */
export class Postgres {
  readonly process = new Process();
  readonly log: EventRow[] = [];
  isDown = false;
  /** The log cannot grow, while rows that are updated in place still find room. */
  isFull = false;
  clockSkewMs = 0;
  private readonly streams = new Map<string, EventRow[]>();
  private readonly schemas = new Map<string, Views>();
  private readonly snapshots = new Map<string, { revision: number; event_id: string; state: string }>();
  private readonly locks = new Map<string, Session>();
  private readonly prepared = new Map<string, { statement: Statement; schema: string }>();
  private readonly uptime = { aliveAt: -Infinity, resumedAt: 0 };

  constructor(
    private readonly world: World,
    private readonly viewsVersion: number,
  ) {}

  clock() {
    return EPOCH + this.world.now + this.clockSkewMs;
  }

  views(schema: string) {
    return this.schemas.get(schema) ?? this.schemas.set(schema, new Views()).get(schema)!;
  }

  crash() {
    this.isDown = true;
    for (const session of this.locks.values()) session.isOpen = false;
  }

  execute(sql: string, values: readonly unknown[], session: Session) {
    if (!this.prepared.has(sql)) {
      const statement = this.statements.find(([pattern]) => pattern.test(sql))?.[1];
      if (!statement) throw new Error(`The simulated database does not know this statement: ${sql}`);
      this.prepared.set(sql, { statement, schema: /(shiplock_\w+)\./.exec(sql)?.[1] ?? '' });
    }
    const { statement, schema } = this.prepared.get(sql)!;
    return statement(values as any[], session, schema);
  }

  /** The revision check. */
  isHead(stream: string, revision: number, id: string) {
    const head = this.streams.get(stream)?.at(-1);
    return (head?.revision ?? -1) === revision && (head?.id ?? 'null') === id;
  }

  private lock(name: string, session: Session, rows: () => object[]) {
    const holder = this.locks.get(name);
    if (holder?.isOpen && holder !== session) return BLOCKED;
    this.locks.set(name, session);
    return rows();
  }

  private readonly append: Statement = ([deadline, names, revisions, heads, starts, ids, types, bodies]) => {
    const [clock, log_head] = [this.clock(), this.log.length];
    if (clock > deadline) return [{ verdicts: null, log_head: null, clock }];
    [revisions, heads, starts, ids] = [revisions, heads, starts, ids].map(elements);
    [types, bodies] = [types, bodies].map(lines);
    const verdicts = lines(names).map((stream, index) => {
      const rows = this.streams.get(stream) ?? [];
      const [revision, first, end] = [Number(revisions[index]), starts[index] - 1, starts[index + 1] - 1];
      if (end > first && rows[revision + 1]?.id === ids[first]) return 'R';
      if (!this.isHead(stream, revision, heads[index])) return 'C';
      for (let n = first; n < end; n++) {
        if (this.isFull) throw new DatabaseUnavailableError('No space left on device');
        const place = { position: this.log.length + 1, stream, revision: rows.length };
        const row = { ...place, id: ids[n], type: types[n], body: bodies[n], committedAt: this.world.now };
        this.log.push(row);
        rows.push(row);
      }
      this.streams.set(stream, rows);
      return 'A';
    });
    return [{ verdicts: verdicts.join(''), log_head, clock }];
  };

  private readonly pulse: Statement = ([outageMs, writesFail]) => {
    const now = this.clock();
    const { uptime } = this;
    if (now < uptime.aliveAt - 100) uptime.resumedAt = now + outageMs;
    else if (writesFail || now > uptime.aliveAt + outageMs)
      uptime.resumedAt = Math.max(now, uptime.resumedAt);
    uptime.aliveAt = now;
    return [{ now, resumedAt: Math.floor(uptime.resumedAt) }];
  };

  private write(change: (views: Views, values: any[]) => void): Statement {
    return (values, session, schema) => {
      session.writes.push(() => change(this.views(schema), values));
      return [];
    };
  }

  private checkpoint(schema: string) {
    return [{ ...this.views(schema).checkpoint, version: this.viewsVersion }];
  }

  private readonly statements: [RegExp, Statement][] = [
    [/^begin$/, () => []],
    [
      /^commit$/,
      (_, session) => {
        session.writes.forEach((write) => write());
        session.isOpen = false;
        return [];
      },
    ],
    [/call shiplock\.append/, this.append],
    [/into shiplock\.uptime/, this.pulse],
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
    [
      /update \w+\.checkpoint/,
      this.write((views, [position, seq]) => (views.checkpoint = { position, seq })),
    ],
    [
      /into \w+\.audit/,
      this.write(({ audit }, values) => lines(values.at(-1)).forEach((row) => audit.push(row))),
    ],
    [
      /into \w+\.deployments/,
      this.write(({ deployments }, values) => {
        const ids = lines(values[2]);
        lines(values.at(-1)).forEach((body, index) => deployments.set(ids[index]!, body));
      }),
    ],
    [
      /into \w+\.milestones/,
      this.write(({ milestones }, values) => {
        const [stretches, projects, names, bodies] = values.map(lines) as string[][];
        bodies!.forEach((body, n) => {
          const key = `${projects![n]} ${names![n]} ${stretches![n]}`;
          if (!milestones.has(key)) milestones.set(key, body);
        });
      }),
    ],
    [
      /into \w+\.environments/,
      this.write(({ environments }, values) => {
        const [dueAt, , projects, names, bodies] = values.map(lines) as string[][];
        bodies!.forEach((body, n) => {
          const [project, environment] = [projects![n]!, names![n]!];
          environments.set(`${project} ${environment}`, {
            project,
            environment,
            body,
            bytes: body.length,
            dueAt: Date.parse(dueAt![n]!),
          });
        });
      }),
    ],
    [
      /\.deployments where id = any/,
      ([ids], _, schema) =>
        ids
          .map((id: string) => ({ body: this.views(schema).deployments.get(id) }))
          .filter((row: any) => row.body),
    ],
    [
      /as wanted \(project, environment\)/,
      ([projects, names], _, schema) =>
        lines(projects).flatMap(
          (project, n) => this.views(schema).environments.get(`${project} ${lines(names)[n]}`) ?? [],
        ),
    ],
    [
      /\.environments where due_at <=/,
      ([now], _, schema) =>
        [...this.views(schema).environments.values()].filter((row) => row.dueAt <= Date.parse(now)),
    ],
  ];
}
