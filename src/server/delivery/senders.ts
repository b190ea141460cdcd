import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { ViewRunner } from '../../../projections/runner.js';
import { Config } from '../../config/config.js';
import { Database } from '../../database/database.js';
import { Clock } from '../../runtime/clock.js';
import { CurrentConditions } from '../conditions/current-conditions.js';
import { Log } from '../observability/log.js';
import { WaitingReasons } from '../queries/waiting-reasons.js';
import { Settings } from '../settings.js';
import { Workers } from '../workers/workers.js';
import { Dispatcher } from './dispatcher.js';
import { DeliveryReport } from './outbound/delivery-report.js';
import { Receiver } from './outbound/receiver.js';
import type { Sender } from './outbound/sender.js';
import { webhookEndpoints } from './webhooks/endpoints.js';
import { WebhookSender } from './webhooks/webhook-sender.js';

/** A sender for each configured URL. None waits for another, and with no URL nothing runs. */
@Injectable()
export class Senders implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly senders: Sender[] = [];

  constructor(
    settings: Settings,
    config: Config,
    database: Database,
    views: ViewRunner,
    clock: Clock,
    log: Log,
    report: DeliveryReport,
    workers: Workers,
    conditions: CurrentConditions,
    waitingReasons: WaitingReasons,
  ) {
    const { orchestrator } = settings.delivery;
    const dependencies = { database, views, clock, log, report, waitingReasons };
    if (orchestrator)
      this.senders.push(
        new Dispatcher(
          new Receiver('orchestrator', 'dispatch', orchestrator),
          workers,
          conditions,
          dependencies,
        ),
      );
    for (const endpoint of webhookEndpoints(settings.delivery, config))
      this.senders.push(new WebhookSender(endpoint, config.publicUrl, dependencies));
  }

  async onApplicationBootstrap(): Promise<void> {
    for (const sender of this.senders) await sender.start();
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all(this.senders.map((sender) => sender.stop()));
  }
}
