import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { ConditionsModule } from '../conditions/conditions.module.js';
import { ChangePoliciesHandler } from './change-policies.command.js';
import { ListApprovalsHandler } from './list-approvals.query.js';
import { PoliciesController } from './policies.controller.js';

@Module({
  imports: [AccessModule, ConditionsModule],
  controllers: [PoliciesController],
  providers: [ChangePoliciesHandler, ListApprovalsHandler],
})
export class PoliciesModule {}
