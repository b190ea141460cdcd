import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { ClaimAnswer, StartBody } from '../../contract/index.js';
import type { Refusal } from '../http/refusal.js';
import { hashSecret } from '../ids.js';
import { answerWith, claimAnswer } from './answers.js';
import { ClaimSecrets, type Repeatable } from './claim-tokens.js';
import { DeploymentCommand } from './deployment-command.js';
import { Projects } from './projects.js';

export class StartDeployment extends DeploymentCommand<StartBody & Repeatable, ClaimAnswer> {}

@CommandHandler(StartDeployment)
export class StartDeploymentHandler implements ICommandHandler<StartDeployment> {
  constructor(private readonly projects: Projects) {}

  async execute({ caller, target, body }: StartDeployment): Promise<ClaimAnswer | Refusal> {
    const { holder } = body;
    const deploymentId = target.id;
    const secrets = new ClaimSecrets(body);
    const answer = await this.projects.decide(caller, target.project, {
      type: 'start',
      deploymentId,
      holder,
      tokenHash: hashSecret(secrets.token(deploymentId)),
      key: secrets.key({ deploymentId, holder }),
    });
    return answerWith(answer, (accepted) =>
      claimAnswer(accepted, secrets.token(deploymentId, accepted.repeats)),
    );
  }
}
