import { Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { readEvent } from '../../../projections/read-event.js';
import type { Queryable } from '../../database/database.js';
import {
  type CommandContext,
  CONTROL_STREAM,
  createEvent,
  evolveRecovery,
  leastPauseSeconds,
  type Recovery,
  type RecoveryEvent,
  startRecovery,
  SYSTEM_PRINCIPAL,
} from '../../domain/index.js';
import { Clock } from '../../runtime/clock.js';
import { EMPTY_STREAM, EventStore, type StreamHead } from '../../store/event-store.js';
import type { NotedLoss } from '../../store/loss/history-record.js';
import type { RecoverySteps } from '../../store/loss/loss-detector.js';
import { Uptime } from '../clock/uptime.js';
import { ANSWER_WITHIN_MS } from '../http/deadline.js';
import { Log } from '../observability/log.js';
import { Settings } from '../settings.js';
import { discardViews } from './discard-views.js';
import { KnownClaims } from './known-claims.js';

const PAGE_SIZE = 1000;
const EVENTS_PER_APPEND = 200;
const STARTED = 'the log may have lost history, so a recovery has started';
const EXTENDED = "the log has lost a request with a longer lease, so that environment's pause is extended";
const FENCE_TOO_LOW = 'A replica knew of a higher fence than the last recovery allowed for.';

interface LatestRecovery {
  readonly head: StreamHead;
  readonly recovery: Recovery | null;
  readonly requestId?: string;
}

/** Writes a recovery into the log. It goes straight to the store, because the write path waits for it. */
@Injectable()
export class RecoveryRecorder implements RecoverySteps {
  constructor(
    private readonly store: EventStore,
    private readonly knownClaims: KnownClaims,
    private readonly clock: Clock,
    private readonly uptime: Uptime,
    private readonly settings: Settings,
    private readonly log: Log,
  ) {}

  async appendRecovery(
    { cause, detail, askedBy, machineTime = 0 }: NotedLoss,
    lostAt: number,
  ): Promise<void> {
    // Every replica comes to the same request id, and so sees whether another was quicker.
    const origin = askedBy ?? { principal: SYSTEM_PRINCIPAL, requestId: `req_${lostAt.toString(36)}` };
    const mayHaveGiven = Math.max(machineTime, await this.knownClaims.lostFence());
    await this.appendUntilDone(({ recovery, requestId }) => {
      if (requestId === origin.requestId) return [];
      const facts = { cause, detail, pauseSeconds: this.settings.leaseSeconds };
      return [startRecovery(recovery, facts, this.context(origin), mayHaveGiven)];
    });
  }

  async completeRecovery(): Promise<void> {
    const [fence, leases] = await Promise.all([this.knownClaims.lostFence(), this.knownClaims.lostLeases()]);
    await this.appendUntilDone(({ recovery, requestId }) => {
      if (!recovery || !requestId) return [];
      const context = this.context({ principal: SYSTEM_PRINCIPAL, requestId });
      // Only a new recovery can raise the floor, since the floor is what tells one recovery from another.
      if (fence >= recovery.fenceFloor) {
        const facts = { cause: recovery.cause, detail: FENCE_TOO_LOW, pauseSeconds: recovery.pauseSeconds };
        return [startRecovery(recovery, facts, context, fence)];
      }
      return leases
        .filter((lease) => lease.pauseSeconds > leastPauseSeconds(recovery, lease.project, lease.environment))
        .slice(0, EVENTS_PER_APPEND)
        .map((lease) => createEvent(context, 'RecoveryPauseExtended', lease));
    });
  }

  discardViews(transaction: Queryable): Promise<void> {
    return discardViews(transaction, this.store);
  }

  private context(origin: Pick<CommandContext, 'principal' | 'requestId'>): CommandContext {
    return { ...origin, now: this.clock.now(), clockShiftMs: this.clock.shiftMs() };
  }

  /** Appends what `missing` gives, and asks it again, until it gives nothing. */
  private async appendUntilDone(missing: (latest: LatestRecovery) => RecoveryEvent[]): Promise<void> {
    // Steady time goes on from the restored log, and a clock that was synced before the loss is ahead by the backup's age.
    await this.uptime.resync();
    for (;;) {
      const latest = await this.readLatest();
      await this.uptime.whenFresh();
      const due = missing(latest);
      if (due.length === 0) return;
      const events = due.map((event) => ({
        id: randomUUID(),
        type: event.type,
        json: JSON.stringify(event),
      }));
      const append = { stream: CONTROL_STREAM, expected: latest.head, events, timeoutMs: ANSWER_WITHIN_MS };
      if ((await this.store.append(append)) === 'conflict') continue;
      for (const { type, data } of due) this.log.warn(data, type === 'RecoveryStarted' ? STARTED : EXTENDED);
    }
  }

  private async readLatest(): Promise<LatestRecovery> {
    let latest: LatestRecovery = { head: EMPTY_STREAM, recovery: null };
    for (;;) {
      const page = await this.store.read(CONTROL_STREAM, latest.head.revision + 1, PAGE_SIZE);
      for (const stored of page) {
        const event = readEvent(stored);
        latest = { ...latest, head: { revision: stored.revision, eventId: stored.id } };
        if (event.type === 'RecoveryStarted' || event.type === 'RecoveryPauseExtended')
          latest = {
            ...latest,
            recovery: evolveRecovery(latest.recovery, event),
            requestId: event.requestId,
          };
      }
      if (page.length < PAGE_SIZE) return latest;
    }
  }
}
