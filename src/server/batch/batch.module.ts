import { Module } from '@nestjs/common';
import { ObservabilityModule } from '../observability/observability.module.js';
import { BatchRouter } from './batch-router.js';
import { BatchController } from './batch.controller.js';

@Module({ imports: [ObservabilityModule], controllers: [BatchController], providers: [BatchRouter] })
export class BatchModule {}
