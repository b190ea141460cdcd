import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { ConditionsModule } from '../conditions/conditions.module.js';
import { ObservabilityModule } from '../observability/observability.module.js';
import { QueriesModule } from '../queries/queries.module.js';
import { WorkersModule } from '../workers/workers.module.js';
import { FeedController } from './feed/feed.controller.js';
import { Feeds } from './feed/feeds.js';
import { Tail } from './feed/tail.js';
import { DeliveryReport } from './outbound/delivery-report.js';
import { Senders } from './senders.js';

@Module({
  imports: [AccessModule, ConditionsModule, ObservabilityModule, QueriesModule, WorkersModule],
  controllers: [FeedController],
  providers: [Feeds, Tail, DeliveryReport, Senders],
})
export class DeliveryModule {}
