import { Injectable } from '@nestjs/common';
import { environmentKey } from '../../collections/environment-key.js';
import type { EnvironmentRef, EventType } from '../../contract/index.js';
import {
  isSameEnvironment,
  namesLocks,
  type ProjectEvent,
  requiredLocks,
  settleLocks,
  unsettledEnvironments,
} from '../../domain/index.js';
import { Loop } from '../../runtime/loop.js';
import { CurrentConditions } from '../conditions/current-conditions.js';
import { systemCaller } from '../http/system-caller.js';
import { BackgroundService } from '../lifecycle/background-service.js';
import { Log, logFailures } from '../observability/log.js';
import { Projects } from '../publishing/projects.js';
import { LockStream } from './lock-stream.js';
import { LockSurvey } from './lock-survey.js';
import { Locks } from './locks.js';

const SWEEP_INTERVAL_MS = 500;

/** These change neither who may keep an environment's locks nor who waits for them. */
const IRRELEVANT = new Set<EventType>([
  'PublishRequested',
  'PublishRejected',
  'DeploymentClaimed',
  'DeploymentStarted',
  'DeploymentHeartbeat',
]);

interface Settling {
  again: boolean;
  done?: Promise<void>;
}

/**
 * Moves locks on. It settles an environment as soon as this replica has changed it or granted it a lock. A sweep finds
 * the rest: what a crash has left, and what time, a freeze or a policy has changed. Every replica runs one.
 */
@Injectable()
export class LockWatch extends BackgroundService {
  protected readonly loop: Loop;
  private readonly settling = new Map<string, Settling>();
  private isStopping = false;

  constructor(
    projects: Projects,
    private readonly locks: Locks,
    private readonly stream: LockStream,
    private readonly survey: LockSurvey,
    private readonly conditions: CurrentConditions,
    private readonly log: Log,
  ) {
    super();
    this.loop = new Loop({
      intervalMs: SWEEP_INTERVAL_MS,
      run: () => this.sweep(),
      onError: logFailures(log, 'cannot look for locks to pass on'),
    });
    projects.onAppended((events) => {
      if (this.areLocksInUse()) events.forEach((event) => this.follow(event));
    });
    stream.onAppended((events, { tickets }) => {
      const granted = new Set(
        events.flatMap(({ type, data }) => (type === 'LocksGranted' ? data.ticket : [])),
      );
      // A reserved ticket is used by its own request.
      for (const ticket of tickets)
        if (granted.has(ticket.ticket) && !ticket.reservedUntil) this.settle(ticket);
    });
  }

  override async onModuleDestroy(): Promise<void> {
    this.isStopping = true;
    await Promise.all([this.loop.stop(), this.whenSettled()]);
  }

  /** Waits for what is under way on this replica. */
  async whenSettled(): Promise<void> {
    await Promise.all([...this.settling.values()].map(({ done }) => done!));
  }

  private areLocksInUse(): boolean {
    return this.stream.state.tickets.length > 0 || namesLocks(this.conditions.get().policies);
  }

  private follow({ type, project, environment }: ProjectEvent): void {
    if (environment === null || IRRELEVANT.has(type)) return;
    const place = { project, environment };
    const hasTicket = (): boolean =>
      this.stream.state.tickets.some((ticket) => isSameEnvironment(ticket, place));
    if (requiredLocks(this.conditions.get(), place) ?? hasTicket()) this.settle(place);
  }

  private async sweep(): Promise<void> {
    if (!this.areLocksInUse()) return;
    await this.conditions.whenFresh();
    const environments = await this.survey.take(this.stream.state);
    const { state } = await this.stream.decide(systemCaller(), { type: 'advance' });
    for (const place of unsettledEnvironments(environments, state, this.conditions.get())) this.settle(place);
  }

  private settle({ project, environment }: EnvironmentRef): void {
    if (this.isStopping) return;
    const place = { project, environment };
    const underWay = this.settling.get(environmentKey(place));
    if (underWay) return void (underWay.again = true);
    const settling: Settling = { again: true };
    this.settling.set(environmentKey(place), settling);
    settling.done = this.keepSettling(place, settling);
  }

  private async keepSettling(place: EnvironmentRef, settling: Settling): Promise<void> {
    try {
      while (settling.again) {
        settling.again = false;
        await this.locks.run(systemCaller(), settleLocks(place, this.stream.state));
      }
    } catch (err) {
      this.log.error({ err, ...place }, 'could not pass locks on; it will be tried again');
    } finally {
      this.settling.delete(environmentKey(place));
    }
  }
}
