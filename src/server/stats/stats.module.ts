import { Module } from '@nestjs/common';
import { QueriesModule } from '../queries/queries.module.js';
import { GetStatsHandler } from './get-stats.query.js';
import { ListSamplesHandler } from './list-samples.query.js';
import { StatsController } from './stats.controller.js';

@Module({
  imports: [QueriesModule],
  controllers: [StatsController],
  providers: [GetStatsHandler, ListSamplesHandler],
})
export class StatsModule {}
