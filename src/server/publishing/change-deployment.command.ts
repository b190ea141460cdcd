import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Accepted, DeploymentCommand } from '../../domain/index.js';
import { CurrentConditions } from '../conditions/current-conditions.js';
import type { Caller } from '../http/call.js';
import { Refusal } from '../http/refusal.js';
import { requireAccepted } from './answers.js';
import { Projects } from './projects.js';

/** Starts, renews, completes, cancels, force-releases, approves or declines one deployment. */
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
  constructor(
    private readonly projects: Projects,
    private readonly conditions: CurrentConditions,
  ) {}

  async execute({ caller, project, command }: ChangeDeployment): Promise<Accepted> {
    const answer = await this.projects.decide(caller, project, command);
    const recovery =
      answer.kind === 'refused' && answer.code === 'not_found' && this.conditions.get().recovery;
    if (!recovery) return requireAccepted(answer);
    throw new Refusal(
      'not_found',
      `This project has no such deployment. If it began before ${recovery.at}, the store lost it in a failover or a restore.`,
    );
  }
}
