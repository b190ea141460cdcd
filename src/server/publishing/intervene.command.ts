import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { InterventionAnswer, ReasonBody } from '../../contract/index.js';
import type { Refusal } from '../http/refusal.js';
import { answerWith, deploymentAnswer } from './answers.js';
import { DeploymentCommand } from './deployment-command.js';
import { Projects } from './projects.js';

/** Cancels or force-releases a deployment, which takes no claim token. */
export class Intervene extends DeploymentCommand<
  ReasonBody & { type: 'cancel' | 'forceRelease' },
  InterventionAnswer
> {}

@CommandHandler(Intervene)
export class InterveneHandler implements ICommandHandler<Intervene> {
  constructor(private readonly projects: Projects) {}

  async execute({ caller, target, body }: Intervene): Promise<InterventionAnswer | Refusal> {
    const answer = await this.projects.decide(caller, target.project, { ...body, deploymentId: target.id });
    return answerWith(answer, (accepted) => ({
      ...deploymentAnswer(accepted),
      tooLate: accepted.tooLate ?? false,
    }));
  }
}
