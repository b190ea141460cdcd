import { Module } from '@nestjs/common';
import { PublishingModule } from '../publishing/publishing.module.js';
import { EventMetrics } from './event-metrics.js';
import { HealthController } from './health.controller.js';
import { MetricsController } from './metrics.controller.js';
import { Metrics } from './metrics.js';
import { RequestMetrics } from './request-metrics.js';
import { StoreMetrics } from './store-metrics.js';

@Module({
  imports: [PublishingModule],
  controllers: [HealthController, MetricsController],
  providers: [Metrics, EventMetrics, RequestMetrics, StoreMetrics],
  exports: [Metrics],
})
export class ObservabilityModule {}
