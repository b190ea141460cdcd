import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { DeploymentChanges } from './deployment-changes.js';
import { DeploymentLoader } from './deployment-loader.js';
import { GetDeploymentHandler } from './get-deployment.query.js';
import { GetEnvironmentHandler } from './get-environment.query.js';
import { ListAuditHandler, ListDeploymentsHandler, ListEnvironmentsHandler } from './list.queries.js';
import { QueriesController } from './queries.controller.js';

@Module({
  imports: [AccessModule],
  controllers: [QueriesController],
  providers: [
    DeploymentChanges,
    DeploymentLoader,
    GetDeploymentHandler,
    GetEnvironmentHandler,
    ListAuditHandler,
    ListDeploymentsHandler,
    ListEnvironmentsHandler,
  ],
})
export class QueriesModule {}
