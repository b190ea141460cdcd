import { Module } from '@nestjs/common';
import { ControlModule } from '../control/control.module.js';
import { ExplainHandler } from './explain.query.js';
import { ExportIncidentHandler } from './export-incident.query.js';
import { GetPastEnvironmentHandler } from './get-past-environment.query.js';
import { HistoryReader } from './history-reader.js';
import { HistoryController } from './history.controller.js';
import { TryPoliciesHandler } from './try-policies.query.js';

@Module({
  imports: [ControlModule],
  controllers: [HistoryController],
  providers: [
    HistoryReader,
    ExplainHandler,
    ExportIncidentHandler,
    GetPastEnvironmentHandler,
    TryPoliciesHandler,
  ],
})
export class HistoryModule {}
