import { Injectable } from '@nestjs/common';
import { groupBy } from '../../collections/group-by.js';
import { LIMITS, type WorkerAvailability, type WorkerBody } from '../../contract/index.js';
import { Database, type Queryable } from '../../database/database.js';
import { covers, matchesPattern, type Scope } from '../../domain/index.js';
import { Clock } from '../../runtime/clock.js';
import { FreshCopy } from '../../runtime/fresh-copy.js';
import { byDeadline, newDeadline } from '../http/deadline.js';
import { Refusal } from '../http/refusal.js';
import { Settings } from '../settings.js';

const SWEEP_INTERVAL_MS = 3600_000;

interface Row {
  readonly project: string;
  readonly environment: string;
  readonly scope: string;
  readonly readyUntil: number;
  readonly busyUntil: number;
}

type Coverage = Omit<Row, 'scope'> & Scope;

const ANY_PROJECT = '*';

/** Which environments have a worker, and whether it has room. Workers say so themselves, to any replica. */
@Injectable()
export class Workers {
  /** Those with a pattern are all under `ANY_PROJECT`, so that a worker for each of many projects is found at once. */
  private byProject = new Map<string, Coverage[]>();
  private sweptAt = -Infinity;
  private readonly copy = new FreshCopy(() => byDeadline(this.read(this.database.urgent), newDeadline()));

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly settings: Settings,
  ) {}

  whenFresh(): Promise<void> | undefined {
    return this.copy.whenFresh();
  }

  /** Brings the copy level with every announcement so far. Readers call it, so it leaves the urgent connections alone. */
  async confirm(): Promise<void> {
    await byDeadline(this.read(this.database), newDeadline());
  }

  /** Call it only after `whenFresh` or `confirm`. */
  readonly availabilityFor = ({ project, name }: { project: string; name: string }): WorkerAvailability => {
    const covering = [project, ANY_PROJECT]
      .flatMap((key) => this.byProject.get(key) ?? [])
      .filter(
        (worker) =>
          matchesPattern(worker.project, project) &&
          matchesPattern(worker.environment, name) &&
          covers(worker.projects, project) &&
          covers(worker.environments, name),
      );
    const now = this.clock.steadyNow();
    // A worker that was busy a moment ago may be between two deploys of a backlog.
    if (covering.some(({ busyUntil }) => busyUntil > now)) return 'busy';
    const isReady = covering.some(({ readyUntil }) => readyUntil > now);
    return isReady || this.settings.delivery.orchestrator ? 'ready' : 'none';
  };

  /** Each job can be a principal of its own, which never announces again and so never removes its rows. */
  private async sweep(now: number): Promise<void> {
    this.sweptAt = now;
    await this.database.urgent.query(
      'delete from shiplock.workers where greatest(ready_until, busy_until) <= $1',
      [now - SWEEP_INTERVAL_MS],
    );
  }

  async announce(
    { name, projects, environments }: Scope & { readonly name: string },
    { project = '*', environment = '*', busy }: Omit<WorkerBody, 'holder'>,
    aliveSeconds: number = LIMITS.workerAliveSeconds,
  ): Promise<void> {
    const now = this.clock.steadyNow();
    const until = now + aliveSeconds * 1000;
    if (now - this.sweptAt >= SWEEP_INTERVAL_MS) await this.sweep(now);
    const stored = await this.database.urgent.query(
      `with forgotten as (
         delete from shiplock.workers
         where principal = $1 and greatest(ready_until, busy_until) <= $7 and (project, environment) <> ($2, $3)
       )
       insert into shiplock.workers as known (principal, project, environment, scope, ready_until, busy_until)
       select $1, $2, $3, $4, $5, $6
       where (select count(*) from shiplock.workers
         where principal = $1 and greatest(ready_until, busy_until) > $7 and (project, environment) <> ($2, $3)) < $8
       on conflict (principal, project, environment) do update set
         scope = excluded.scope,
         ready_until = greatest(known.ready_until, excluded.ready_until),
         busy_until = greatest(known.busy_until, excluded.busy_until)
       returning 1`,
      [
        name,
        project,
        environment,
        JSON.stringify({ projects, environments }),
        busy ? 0 : until,
        busy ? until : 0,
        now,
        LIMITS.workerGroupsPerToken,
      ],
    );
    if (stored.length === 0) {
      throw new Refusal(
        'rate_limited',
        `This token already has workers for ${LIMITS.workerGroupsPerToken} different projects and environments. Use patterns, or another token.`,
        { retryAfterSeconds: aliveSeconds },
      );
    }
    // The first word that a worker is busy must count at once: a short start timeout may be about to pass.
    if (busy && this.availabilityFor({ project, name: environment }) !== 'busy') await this.confirm();
  }

  private async read(database: Queryable): Promise<number> {
    const readAt = performance.now();
    const rows = await database.query<Row>(
      `select project, environment, scope, ready_until as "readyUntil", busy_until as "busyUntil"
       from shiplock.workers where greatest(ready_until, busy_until) > $1`,
      [this.clock.steadyNow()],
    );
    this.byProject = groupBy(
      rows.map(({ scope, ...row }) => ({ ...row, ...(JSON.parse(scope) as Scope) })),
      ({ project }) => (project.includes('*') ? ANY_PROJECT : project),
    );
    return readAt;
  }
}
