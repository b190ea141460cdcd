import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { DeploymentAnswer, CompleteBody } from '../../contract/index.js';
import type { Refusal } from '../http/refusal.js';
import { hashSecret } from '../ids.js';
import { answerWith, deploymentAnswer } from './answers.js';
import { DeploymentCommand } from './deployment-command.js';
import { Projects } from './projects.js';

export class CompleteDeployment extends DeploymentCommand<CompleteBody, DeploymentAnswer> {}

@CommandHandler(CompleteDeployment)
export class CompleteDeploymentHandler implements ICommandHandler<CompleteDeployment> {
  constructor(private readonly projects: Projects) {}

  async execute({ caller, target, body }: CompleteDeployment): Promise<DeploymentAnswer | Refusal> {
    const { claimToken, outcome, error, url } = body;
    const answer = await this.projects.decide(caller, target.project, {
      type: 'complete',
      deploymentId: target.id,
      tokenHash: hashSecret(claimToken),
      outcome,
      error,
      url,
    });
    return answerWith(answer, deploymentAnswer);
  }
}
