import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { HeartbeatAnswer, HeartbeatBody } from '../../contract/index.js';
import type { Refusal } from '../http/refusal.js';
import { hashSecret } from '../ids.js';
import { answerWith, heartbeatAnswer } from './answers.js';
import { DeploymentCommand } from './deployment-command.js';
import { Projects } from './projects.js';

export class SendHeartbeat extends DeploymentCommand<HeartbeatBody, HeartbeatAnswer> {}

@CommandHandler(SendHeartbeat)
export class SendHeartbeatHandler implements ICommandHandler<SendHeartbeat> {
  constructor(private readonly projects: Projects) {}

  async execute({ caller, target, body }: SendHeartbeat): Promise<HeartbeatAnswer | Refusal> {
    const answer = await this.projects.decide(caller, target.project, {
      type: 'heartbeat',
      deploymentId: target.id,
      tokenHash: hashSecret(body.claimToken),
      progress: body.progress,
    });
    return answerWith(answer, heartbeatAnswer);
  }
}
