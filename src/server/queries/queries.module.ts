import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { ConditionsModule } from '../conditions/conditions.module.js';
import { DeploymentChanges } from './deployment-changes.js';
import { DeploymentLoader } from './deployment-loader.js';
import { GetDeploymentHandler } from './get-deployment.query.js';
import { GetEnvironmentHandler } from './get-environment.query.js';
import { ListAttentionHandler } from './list-attention.query.js';
import { ListSlugsHandler } from './list-slugs.query.js';
import { ListAuditHandler, ListDeploymentsHandler, ListEnvironmentsHandler } from './list.queries.js';
import { QueriesController } from './queries.controller.js';
import { WaitingReasons } from './waiting-reasons.js';

@Module({
  imports: [AccessModule, ConditionsModule],
  controllers: [QueriesController],
  providers: [
    DeploymentChanges,
    DeploymentLoader,
    GetDeploymentHandler,
    GetEnvironmentHandler,
    ListAttentionHandler,
    ListAuditHandler,
    ListDeploymentsHandler,
    ListEnvironmentsHandler,
    ListSlugsHandler,
    WaitingReasons,
  ],
  exports: [DeploymentChanges, WaitingReasons],
})
export class QueriesModule {}
