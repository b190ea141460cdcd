import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { PublishingModule } from '../publishing/publishing.module.js';
import { EventMetrics } from './event-metrics.js';
import { HealthController } from './health.controller.js';
import { LockMetrics } from './lock-metrics.js';
import { MetricsController } from './metrics.controller.js';
import { Metrics } from './metrics.js';
import { RequestRecorder } from './request-recorder.js';
import { StoreMetrics } from './store-metrics.js';
import { WriteCheck } from './write-check.js';

@Module({
  imports: [AccessModule, PublishingModule],
  controllers: [HealthController, MetricsController],
  providers: [Metrics, EventMetrics, LockMetrics, RequestRecorder, StoreMetrics, WriteCheck],
  exports: [Metrics, RequestRecorder],
})
export class ObservabilityModule {}
