import { LRUCache } from 'lru-cache';
import { cameSince, readClockHistory } from '../../../../projections/audit/clock-steps.js';
import { AuditLog, lastAuditId, readAuditItem, resumeAfter } from '../../../../projections/audit/log.js';
import { loadDeployments } from '../../../../projections/deployments/queries.js';
import { allOf } from '../../../../projections/sql.js';
import type { AuditItem } from '../../../contract/index.js';
import { LogShortenedError } from '../../../store/errors.js';
import { nextPage } from '../../../store/follow-log.js';
import { failedWhileRunning } from '../../../wording/logs.js';
import { byDeadline, newDeadline } from '../../http/deadline.js';
import { logSize } from '../../logs/log-store.js';
import { backoffMs } from '../outbound/backoff.js';
import { type Failure, type Message, Receiver } from '../outbound/receiver.js';
import { Sender, type SenderDependencies } from '../outbound/sender.js';
import type { WebhookEndpoint } from './endpoints.js';
import { webhookMessage } from './message.js';
import { type Cursor, Outbox } from './outbox.js';
import { Subscription } from './subscription.js';

const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];
const PAGE_SIZE = 100;
/** A message keeps its place, and the others wait, for this many attempts. Then it is set aside. */
const ATTEMPTS_IN_PLACE = 3;
const FIRST_RETRY_MS = 15 * SECOND;
const GIVE_UP_AFTER_MS = 72 * HOUR;
/** A timer and the clock round differently, so one set for the very end of a pause could come too soon. */
const TIMER_MARGIN_MS = 5;
const MOST_FAILING_PROJECTS = 10_000;

/**
 * Sends events to one URL, one at a time and in the order of the log, but for those that it has set aside.
 * A failure may be the receiver's or the message's. Only trying another project's message can tell which.
 */
export class WebhookSender extends Sender {
  private readonly outbox: Outbox;
  private readonly subscription: Subscription;
  private readonly intervalMs: number;
  private failuresInARow = 0;
  private attemptsInPlace = 0;
  /** The end of a pause that the receiver asked for, or that keeps its pace. */
  private pausedUntil = 0;
  /** At a set pace, new messages and retries take turns, so that a backlog of one kind cannot hold up the other. */
  private retryGoesFirst = false;
  /** The pause after a failure: whose message failed, and how far the log has been searched for another project's. */
  private backoff: { readonly until: number; readonly project: string; searchedThrough: number } | undefined;
  /** The projects whose latest message kept failing. */
  private readonly failing = new LRUCache<string, true>({ max: MOST_FAILING_PROJECTS });

  constructor(
    endpoint: WebhookEndpoint,
    private readonly publicUrl: string | undefined,
    dependencies: SenderDependencies,
  ) {
    super(new Receiver(endpoint.name, 'webhook', endpoint), dependencies);
    this.outbox = new Outbox(dependencies.database, this.receiver.key);
    this.subscription = new Subscription(dependencies.database, endpoint.filters);
    this.intervalMs = endpoint.intervalMs;
  }

  /** The server must not take a request before this resolves, or its events could count as history. */
  override async start(): Promise<void> {
    await this.outbox.open(this.dependencies.clock);
    await super.start();
  }

  protected caresFor({ type }: { type: string }): boolean {
    return this.subscription.mayInclude(type);
  }

  protected standBy(): void {
    this.dependencies.report.delayed(this.receiver, 0);
    this.dependencies.report.setFailing(this.receiver, false);
  }

  protected async sendDue(stopping: AbortSignal): Promise<void> {
    const maySend = (): boolean =>
      !stopping.aborted && this.lease.isOurs && this.dependencies.clock.steadyNow() >= this.pausedUntil;
    const maySendInOrder = (): boolean =>
      maySend() && this.dependencies.clock.steadyNow() >= (this.backoff?.until ?? 0);
    try {
      if (maySendInOrder() && this.retryGoesFirst) await this.retryOne();
      if (maySendInOrder()) await this.sendNew(maySendInOrder);
      if (maySendInOrder()) await this.retryOne();
      else if (maySend()) await this.sendAhead();
    } catch (error) {
      if (!(error instanceof LogShortenedError)) throw error;
      await this.resume();
    }
  }

  private async sendNew(maySend: () => boolean): Promise<void> {
    const { clock, report } = this.dependencies;
    const cursor = await this.outbox.cursor();
    if (!cursor) return this.outbox.open(clock);

    const { events, position, head } = await nextPage(this.logFor(cursor), cursor.sentThrough);
    for (const item of await this.subscription.selectAll(events)) {
      if (!maySend()) return;
      report.delayed(this.receiver, clock.now() - Date.parse(item.at));
      this.retryGoesFirst = this.intervalMs > 0;
      if (!(await this.sendInPlace(item))) return;
      await this.outbox.moveTo(item.id, cursor);
      if (this.retryGoesFirst) return;
    }
    if (position > cursor.sentThrough) await this.outbox.moveTo(position, cursor);
    if (position < head) this.loop.wake();
    else report.delayed(this.receiver, 0);
  }

  private logFor({ since, sinceShiftMs }: Cursor): AuditLog {
    const where = allOf(this.subscription.where, cameSince(since, sinceShiftMs));
    return new AuditLog(this.dependencies.database, { where, limit: PAGE_SIZE });
  }

  /** Whether the cursor may move past the item. */
  private async sendInPlace(item: AuditItem): Promise<boolean> {
    const failure = await this.send(item);
    if (failure && !isRefusal(failure)) {
      this.backoff = {
        until: this.dependencies.clock.steadyNow() + backoffMs(++this.failuresInARow, SECOND, MINUTE),
        project: projectOf(item),
        searchedThrough: item.id,
      };
      if (++this.attemptsInPlace < ATTEMPTS_IN_PLACE) return false;
      this.failing.set(projectOf(item), true);
      this.attemptsInPlace = 0;
    } else this.noteAnswer(item);
    if (failure) await this.setAside(item.id, 1);
    return true;
  }

  /** While a failing project holds the line, tries the next message of another. If that is answered, it has overtaken. */
  private async sendAhead(): Promise<void> {
    const { backoff, dependencies } = this;
    if (!backoff || !this.failing.has(backoff.project)) return;
    const cursor = await this.outbox.cursor();
    if (!cursor) return;
    const after = Math.max(backoff.searchedThrough, cursor.sentThrough);
    const { events, position, head } = await nextPage(this.logFor(cursor), after);
    const item = (await this.subscription.selectAll(events)).find(
      (each) => !this.failing.has(projectOf(each)),
    );
    backoff.searchedThrough = item?.id ?? position;
    if (item || position < head) this.loop.wake();
    if (!item) return;

    const failure = await this.send(item);
    if (failure && !isRefusal(failure)) return void this.failing.set(projectOf(item), true);
    await this.outbox.setAsideBefore(
      item.id,
      cursor,
      this.subscription.where,
      dependencies.clock.steadyNow() + FIRST_RETRY_MS,
    );
    if (failure) await this.setAside(item.id, 1);
    await this.outbox.moveTo(item.id, cursor);
    this.noteAnswer(item);
  }

  /** The receiver is up, whether it took the message or refused it. */
  private noteAnswer(item: AuditItem): void {
    this.failuresInARow = this.attemptsInPlace = 0;
    this.backoff = undefined;
    this.failing.delete(projectOf(item));
  }

  private async retryOne(): Promise<void> {
    const { database, clock } = this.dependencies;
    this.retryGoesFirst = false;
    const retry = await this.outbox.dueRetry(clock.steadyNow(), await lastAuditId(database));
    if (!retry) return;
    const stored = await readAuditItem(database, retry.seq);
    const item = stored && (await this.subscription.select(stored));
    const failure = item && (await this.send(item));
    if (failure) return this.setAside(retry.seq, retry.attempts + 1);
    await this.outbox.forget(retry);
    if (item) this.failing.delete(projectOf(item));
    this.loop.wake();
  }

  /** Resolves with nothing when there is no more to do for the item. */
  private async send(item: AuditItem): Promise<Failure | undefined> {
    const { database, report, views, waitingReasons } = this.dependencies;
    if (await this.isTooOld(item)) return void report.gaveUp(this.receiver, item.id);

    const states = item.deploymentId ? await loadDeployments(database, [item.deploymentId]) : [];
    const [deployment = null] = await waitingReasons.show(
      states.filter(({ project }) => !views.isQuarantined(project)),
    );
    const isFailure = item.type === 'DeploymentFailed' || item.type === 'DeploymentAbandoned';
    const hasLog =
      isFailure && deployment && failedWhileRunning(deployment)
        ? (await logSize(database, deployment.id)) !== null
        : undefined;
    let message: Message;
    try {
      message = webhookMessage(item, deployment, this.publicUrl, hasLog);
    } catch {
      // A damaged event would otherwise hold up every later message for good.
      return void report.gaveUp(this.receiver, item.id);
    }
    const failure = await this.post(message);
    this.keepPace();
    report.setFailing(this.receiver, failure !== undefined);
    // Standard Webhooks has a 410 turn the URL off. Only the operator can do that here, so it is asked rarely instead.
    if (failure?.status === 410) this.pause(HOUR);
    if (failure?.retryAfterMs) this.pause(Math.min(failure.retryAfterMs, HOUR));
    return failure;
  }

  private async isTooOld({ id, at }: AuditItem): Promise<boolean> {
    const { database, clock } = this.dependencies;
    if (clock.now() - Date.parse(at) <= GIVE_UP_AFTER_MS) return false;
    // The clock may only have stepped.
    const shiftMs = (await readClockHistory(database)).shiftAt(id);
    return clock.steadyNow() - (Date.parse(at) - shiftMs) > GIVE_UP_AFTER_MS;
  }

  /** It counts from the answer, so that no delay on the way can bring two messages closer together. */
  private keepPace(): void {
    if (this.intervalMs === 0) return;
    this.pause(this.intervalMs);
    setTimeout(() => this.loop.wake(), this.intervalMs + TIMER_MARGIN_MS).unref();
  }

  private pause(ms: number): void {
    this.pausedUntil = Math.max(this.pausedUntil, this.dependencies.clock.steadyNow() + ms);
  }

  private setAside(seq: number, attempts: number): Promise<void> {
    return this.outbox.setAside(
      { seq, attempts },
      this.dependencies.clock.steadyNow() + backoffMs(attempts, FIRST_RETRY_MS, HOUR),
    );
  }

  /** Either the views are being filled anew and will get there, or the log has been replaced by a shorter one. */
  private async resume(): Promise<void> {
    const { database, views } = this.dependencies;
    this.backoff = undefined;
    const cursor = await this.outbox.cursor();
    const { seq: head } = await byDeadline(views.catchUp(), newDeadline());
    if (cursor) await this.outbox.moveTo(await resumeAfter(database, cursor.sentThrough, head), cursor);
  }
}

function projectOf({ project }: AuditItem): string {
  return project ?? '';
}

/** The receiver is up and will not have this message, so the next need not wait for it. */
function isRefusal({ status = 0 }: Failure): boolean {
  return status >= 400 && status < 500 && status !== 408 && status !== 429;
}
