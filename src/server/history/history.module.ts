import { Module } from '@nestjs/common';
import { ExplainHandler } from './explain.query.js';
import { ExportIncidentHandler } from './export-incident.query.js';
import { GetPastEnvironmentHandler } from './get-past-environment.query.js';
import { HistoryController } from './history.controller.js';
import { Past } from './past.js';

@Module({
  controllers: [HistoryController],
  providers: [Past, ExplainHandler, ExportIncidentHandler, GetPastEnvironmentHandler],
})
export class HistoryModule {}
