import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { WorkersModule } from '../workers/workers.module.js';
import { CurrentConditions } from './current-conditions.js';

@Module({
  imports: [AccessModule, WorkersModule],
  providers: [CurrentConditions],
  exports: [CurrentConditions],
})
export class ConditionsModule {}
