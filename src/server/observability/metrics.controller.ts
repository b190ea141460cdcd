import { Controller, Get, Header } from '@nestjs/common';
import { ApiOperation, ApiProduces } from '@nestjs/swagger';
import { prometheusContentType } from 'prom-client';
import { Metrics } from './metrics.js';
import { StoreMetrics } from './store-metrics.js';

@Controller()
export class MetricsController {
  constructor(
    private readonly metrics: Metrics,
    private readonly store: StoreMetrics,
  ) {}

  @Get('metrics')
  @Header('content-type', prometheusContentType)
  @ApiProduces('text/plain')
  @ApiOperation({ operationId: 'metrics', summary: "This replica's Prometheus metrics" })
  async scrape(): Promise<string> {
    await this.store.refresh();
    return this.metrics.registry.metrics();
  }
}
