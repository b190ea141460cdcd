import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Accepted, DeploymentCommand } from '../../domain/index.js';
import type { Caller } from '../http/call.js';
import { requireAccepted } from './answers.js';
import { Projects } from './projects.js';

/** Starts, renews, completes, cancels or force-releases one deployment. */
export class ChangeDeployment extends Command<Accepted> {
  constructor(
    readonly caller: Caller,
    readonly project: string,
    readonly command: DeploymentCommand,
  ) {
    super();
  }
}

@CommandHandler(ChangeDeployment)
export class ChangeDeploymentHandler implements ICommandHandler<ChangeDeployment> {
  constructor(private readonly projects: Projects) {}

  async execute({ caller, project, command }: ChangeDeployment): Promise<Accepted> {
    return requireAccepted(await this.projects.decide(caller, project, command));
  }
}
