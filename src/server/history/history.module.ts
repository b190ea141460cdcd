import { Module } from '@nestjs/common';
import { ExplainHandler } from './explain.query.js';
import { ExportIncidentHandler } from './export-incident.query.js';
import { GetPastEnvironmentHandler } from './get-past-environment.query.js';
import { HistoryReader } from './history-reader.js';
import { HistoryController } from './history.controller.js';

@Module({
  controllers: [HistoryController],
  providers: [HistoryReader, ExplainHandler, ExportIncidentHandler, GetPastEnvironmentHandler],
})
export class HistoryModule {}
