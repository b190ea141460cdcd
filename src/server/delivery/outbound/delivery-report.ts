import { Injectable } from '@nestjs/common';
import { Counter, Gauge } from 'prom-client';
import { Log } from '../../observability/log.js';
import { Metrics } from '../../observability/metrics.js';
import type { Failure, Message, Receiver } from './receiver.js';

/** Tells the operator how sending goes, in metrics and the log. */
@Injectable()
export class DeliveryReport {
  private readonly delivered: Counter;
  private readonly failures: Counter;
  private readonly dropped: Counter;
  private readonly delay: Gauge;
  private readonly failing: Gauge;
  private readonly failuresInARow = new Map<Receiver, number>();

  constructor(
    { registry }: Metrics,
    private readonly log: Log,
  ) {
    const shared = { labelNames: ['receiver'], registers: [registry] };
    const counter = (name: string, help: string): Counter => new Counter({ name, help, ...shared });
    this.delivered = counter('shiplock_deliveries_total', 'Dispatches and webhooks that were accepted.');
    this.failures = counter('shiplock_delivery_failures_total', 'Attempts that got no 2xx answer.');
    this.dropped = counter('shiplock_deliveries_dropped_total', 'Webhooks that were given up.');
    this.delay = new Gauge({
      name: 'shiplock_webhook_delay_seconds',
      help: 'The age of the event that this replica is trying to send; 0 when none waits.',
      ...shared,
    });
    this.failing = new Gauge({
      name: 'shiplock_webhook_failing',
      help: 'Whether the latest attempt failed, on the replica that sends.',
      ...shared,
    });
  }

  /** A series must be seen at zero for its first rise to show. */
  introduce({ name }: Receiver): void {
    for (const counter of [this.delivered, this.failures, this.dropped]) counter.labels(name).inc(0);
  }

  attempted(receiver: Receiver, message: Message, failure: Failure | undefined): void {
    const failuresInARow = failure ? (this.failuresInARow.get(receiver) ?? 0) + 1 : 0;
    this.failuresInARow.set(receiver, failuresInARow);
    (failure ? this.failures : this.delivered).labels(receiver.name).inc();
    if (failure && Number.isInteger(Math.log2(failuresInARow))) {
      const facts = { receiver: receiver.name, messageId: message.id, cause: failure.cause, failuresInARow };
      this.log.warn(facts, 'a delivery failed and will be repeated');
    }
  }

  gaveUp({ name }: Receiver, eventId: number): void {
    this.dropped.labels(name).inc();
    this.log.error({ receiver: name, eventId }, 'a webhook was given up');
  }

  setFailing({ name }: Receiver, isFailing: boolean): void {
    this.failing.labels(name).set(Number(isFailing));
  }

  delayed({ name }: Receiver, ms: number): void {
    this.delay.labels(name).set(ms / 1000);
  }
}
