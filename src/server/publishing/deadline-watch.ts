import { Injectable } from '@nestjs/common';
import { EventBus } from '@nestjs/cqrs';
import { dueEnvironments } from '../../../projections/environments/queries.js';
import { DamagedViewError } from '../../../projections/quarantine.js';
import { ViewRunner } from '../../../projections/runner.js';
import { environmentKey } from '../../collections/environment-key.js';
import { Database } from '../../database/database.js';
import { dueEvent } from '../../domain/index.js';
import { Alarm } from '../../runtime/alarm.js';
import { Loop } from '../../runtime/loop.js';
import { CurrentConditions } from '../conditions/current-conditions.js';
import { BackgroundService } from '../lifecycle/background-service.js';
import { Log, logFailures } from '../observability/log.js';

const INTERVAL_MS = 400;
/** Enough to share commits, and few enough that heartbeats do not queue behind a mass expiry. */
const MOST_UNDER_WAY = 500;

/** The table says that time has something to do in an environment. */
export class DeadlineReached {
  constructor(
    readonly project: string,
    readonly environment: string,
  ) {}
}

/** Finds due deadlines in the table that heartbeats feed, and announces them to the saga until they are dealt with. */
@Injectable()
export class DeadlineWatch extends BackgroundService {
  protected readonly loop: Loop;
  private readonly underWay = new Set<string>();
  private readonly oneSettled = new Alarm();
  /** The latest recovery that left nothing to do. */
  private sweptRecovery: number | undefined;

  constructor(
    private readonly database: Database,
    private readonly conditions: CurrentConditions,
    private readonly views: ViewRunner,
    private readonly events: EventBus,
    log: Log,
  ) {
    super();
    this.loop = new Loop({
      intervalMs: INTERVAL_MS,
      run: (signal) => this.look(signal),
      onError: logFailures(log, 'cannot look for deadlines'),
    });
  }

  private async look(signal: AbortSignal): Promise<void> {
    const { now, clockShiftMs = 0, recovery } = this.conditions.get();
    if (recovery?.fenceFloor === this.sweptRecovery)
      return void (await this.announceDue(now - clockShiftMs, signal));
    // A recovery makes things due that the table has down for later.
    await this.views.catchUp();
    if ((await this.announceDue(undefined, signal)) === 0) this.sweptRecovery = recovery?.fenceFloor;
  }

  /** Looks at the environments with a deadline up to the steady time `dueBy`, or with any. Gives the number that it announced. */
  private async announceDue(dueBy: number | undefined, signal: AbortSignal): Promise<number> {
    let announced = 0;
    const damage: unknown[] = [];
    for await (const environments of dueEnvironments(this.database, dueBy, (error) => damage.push(error))) {
      await this.conditions.whenFresh();
      const conditions = this.conditions.get();
      // What an outage's grace or a freeze postpones stays due in the table, and is not worth a command yet.
      for (const { project, name } of environments.filter((environment) =>
        dueEvent(environment, conditions),
      )) {
        while (this.underWay.size >= MOST_UNDER_WAY && !signal.aborted)
          await this.oneSettled.wait(INTERVAL_MS, signal);
        if (signal.aborted) return announced;
        this.announce(project, name);
        announced++;
      }
    }
    for (const error of damage) {
      if (!(error instanceof DamagedViewError)) throw error;
      await this.views.quarantineProject(error);
    }
    return announced;
  }

  private announce(project: string, environment: string): void {
    const key = environmentKey({ project, environment });
    if (this.underWay.has(key)) return;
    this.underWay.add(key);
    this.events.publish(new DeadlineReached(project, environment));
  }

  /** Says that a deadline has been acted on, or that this has failed, so that it can be announced again. */
  settle(reached: DeadlineReached): void {
    this.underWay.delete(environmentKey(reached));
    this.oneSettled.ring();
  }
}
