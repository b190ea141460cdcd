import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { ConditionsModule } from '../conditions/conditions.module.js';
import { ControlModule } from '../control/control.module.js';
import { ListLocksHandler } from '../locks/list-locks.query.js';
import { LockStream } from '../locks/lock-stream.js';
import { LockSurvey } from '../locks/lock-survey.js';
import { LockWatch } from '../locks/lock-watch.js';
import { LocksController } from '../locks/locks.controller.js';
import { Locks } from '../locks/locks.js';
import { Admission } from './admission.js';
import { AdvanceEnvironmentHandler } from './advance.command.js';
import { ChangeDeploymentHandler } from './change-deployment.command.js';
import { DeadlineWatch } from './deadline-watch.js';
import { DeadlineSaga } from './deadline.saga.js';
import { Projects } from './projects.js';
import { RequestPublishHandler } from './publish.command.js';
import { PublishingController } from './publishing.controller.js';
import { RequestMetadata } from './request-metadata.js';
import { ReleaseSlugHandler, ReserveSlugHandler } from './slugs.commands.js';
import { Slugs } from './slugs.js';

@Module({
  imports: [AccessModule, ControlModule, ConditionsModule],
  controllers: [PublishingController, LocksController],
  providers: [
    Admission,
    Projects,
    RequestMetadata,
    Slugs,
    Locks,
    LockStream,
    LockSurvey,
    LockWatch,
    ListLocksHandler,
    DeadlineWatch,
    DeadlineSaga,
    AdvanceEnvironmentHandler,
    ChangeDeploymentHandler,
    ReleaseSlugHandler,
    RequestPublishHandler,
    ReserveSlugHandler,
  ],
  exports: [LockStream, Projects, Slugs],
})
export class PublishingModule {}
