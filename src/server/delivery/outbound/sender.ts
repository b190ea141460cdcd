import type { ViewRunner } from '../../../../projections/runner.js';
import type { Database } from '../../../database/database.js';
import type { Clock } from '../../../runtime/clock.js';
import { Loop } from '../../../runtime/loop.js';
import type { StoredEvent } from '../../../store/event-store.js';
import { type Log, logFailures } from '../../observability/log.js';
import type { WaitingReasons } from '../../queries/waiting-reasons.js';
import type { DeliveryReport } from './delivery-report.js';
import { LeaderLease } from './leader-lease.js';
import type { Failure, Message, Receiver } from './receiver.js';

const INTERVAL_MS = 500;

export interface SenderDependencies {
  readonly database: Database;
  readonly views: ViewRunner;
  readonly clock: Clock;
  readonly log: Log;
  readonly report: DeliveryReport;
  readonly waitingReasons: WaitingReasons;
}

/** The background work for one receiver. Every replica has one, and only the one that holds the lease sends. */
export abstract class Sender {
  protected readonly loop: Loop;
  protected readonly lease: LeaderLease;
  private readonly underWay = new Set<Promise<unknown>>();

  constructor(
    protected readonly receiver: Receiver,
    protected readonly dependencies: SenderDependencies,
  ) {
    this.lease = new LeaderLease(dependencies.database, receiver.key, dependencies.log);
    this.loop = new Loop({
      intervalMs: INTERVAL_MS,
      run: async (signal) => (this.lease.isOurs ? this.sendDue(signal) : this.standBy()),
      onError: logFailures(dependencies.log, `cannot look for what to send to ${receiver.name}`),
    });
  }

  /** Whether an event may give it something to send, so that it should look at once. */
  protected abstract caresFor(event: StoredEvent): boolean;

  protected abstract sendDue(stopping: AbortSignal): Promise<void>;

  /** Called in place of `sendDue` while another replica holds the lease. */
  protected abstract standBy(): void;

  start(): void | Promise<void> {
    this.dependencies.report.introduce(this.receiver);
    this.dependencies.views.onAdvance((events) => {
      if (this.lease.isOurs && (events?.some((event) => this.caresFor(event)) ?? true)) this.loop.wake();
    });
    this.lease.start();
    this.loop.start();
  }

  async stop(): Promise<void> {
    await this.receiver.close(this.loop.stop().then(() => Promise.allSettled(this.underWay)));
    await this.lease.stop();
  }

  protected async post(message: Message): Promise<Failure | undefined> {
    const posting = this.receiver.post(message);
    this.underWay.add(posting);
    const failure = await posting;
    this.underWay.delete(posting);
    this.dependencies.report.attempted(this.receiver, message, failure);
    return failure;
  }
}
