import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { QueriesModule } from '../queries/queries.module.js';
import { LogGrowth } from './log-growth.js';
import { LogRetention } from './log-retention.js';
import { LogsController } from './logs.controller.js';
import { GetLogSizeHandler, ReadLogHandler } from './read-log.query.js';
import { WriteLogHandler } from './write-log.command.js';

@Module({
  imports: [AccessModule, QueriesModule],
  controllers: [LogsController],
  providers: [GetLogSizeHandler, LogGrowth, LogRetention, ReadLogHandler, WriteLogHandler],
})
export class LogsModule {}
