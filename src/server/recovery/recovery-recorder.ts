import { Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { readEvent } from '../../../projections/read-event.js';
import type { Queryable } from '../../database/database.js';
import {
  CONTROL_STREAM,
  evolveRecovery,
  type Recovery,
  startRecovery,
  SYSTEM_PRINCIPAL,
} from '../../domain/index.js';
import { Clock } from '../../runtime/clock.js';
import { EMPTY_STREAM, EventStore, type StreamHead } from '../../store/event-store.js';
import type { Loss } from '../../store/loss/history-record.js';
import type { RecoverySteps } from '../../store/loss/loss-detector.js';
import { Uptime } from '../clock/uptime.js';
import { ANSWER_WITHIN_MS } from '../http/deadline.js';
import { Log } from '../observability/log.js';
import { Settings } from '../settings.js';
import { discardViews } from './discard-views.js';

const PAGE_SIZE = 1000;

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
    private readonly clock: Clock,
    private readonly uptime: Uptime,
    private readonly settings: Settings,
    private readonly log: Log,
  ) {}

  async appendRecovery({ cause, detail, askedBy }: Loss, lostAt: number): Promise<void> {
    // Every replica comes to the same request id, and so sees whether another was quicker.
    const origin = askedBy ?? { principal: SYSTEM_PRINCIPAL, requestId: `req_${lostAt.toString(36)}` };
    for (;;) {
      const { head: expected, recovery, requestId } = await this.readLatest();
      if (requestId === origin.requestId) return;
      await this.uptime.whenFresh();
      const facts = { cause, detail, pauseSeconds: this.settings.leaseSeconds };
      const event = startRecovery(recovery, facts, {
        ...origin,
        now: this.clock.now(),
        clockShiftMs: this.clock.shiftMs(),
      });
      const events = [{ id: randomUUID(), type: event.type, json: JSON.stringify(event) }];
      const append = { stream: CONTROL_STREAM, expected, events, timeoutMs: ANSWER_WITHIN_MS };
      if ((await this.store.append(append)) === 'confirmed')
        return this.log.warn(event.data, 'the log may have lost history, so a recovery has started');
    }
  }

  discardViews(transaction: Queryable): Promise<void> {
    return discardViews(transaction, this.store);
  }

  private async readLatest(): Promise<LatestRecovery> {
    let latest: LatestRecovery = { head: EMPTY_STREAM, recovery: null };
    for (;;) {
      const page = await this.store.read(CONTROL_STREAM, latest.head.revision + 1, PAGE_SIZE);
      for (const stored of page) {
        const event = readEvent(stored);
        latest = { ...latest, head: { revision: stored.revision, eventId: stored.id } };
        if (event.type === 'RecoveryStarted')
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
