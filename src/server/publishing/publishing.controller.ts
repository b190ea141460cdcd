import { Controller } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import type {
  ClaimAnswer,
  DeploymentAnswer,
  HeartbeatAnswer,
  InterventionAnswer,
  SlugAnswer,
} from '../../contract/index.js';
import { type Accepted, type DeploymentCommand, hasEnded, publicDeployment } from '../../domain/index.js';
import { hashSecret } from '../../runtime/ids.js';
import type { Call, Caller } from '../http/call.js';
import { Endpoint } from '../http/endpoint.js';
import { claimAnswer, heartbeatAnswer } from './answers.js';
import { ChangeDeployment } from './change-deployment.command.js';
import { ClaimSecrets } from './claim-tokens.js';
import { type PublishInput, RequestPublish } from './publish.command.js';
import { ReleaseSlug, ReserveSlug } from './slugs.commands.js';

@Controller()
export class PublishingController {
  constructor(private readonly commands: CommandBus) {}

  @Endpoint('publish')
  publish(call: Call<'publish'>): Promise<ClaimAnswer> {
    return this.requestClaim('publish', call);
  }

  @Endpoint('rollback')
  rollback(call: Call<'rollback'>): Promise<ClaimAnswer> {
    return this.requestClaim('rollback', call);
  }

  @Endpoint('start')
  async start(call: Call<'start'>): Promise<ClaimAnswer> {
    const secrets = new ClaimSecrets(call);
    const wanted = { deploymentId: call.params.id, holder: call.body.holder };
    const tokenHash = hashSecret(secrets.token(wanted.deploymentId));
    const accepted = await this.change(call, {
      type: 'start',
      tokenHash,
      key: secrets.key(wanted),
      ...wanted,
    });
    return claimAnswer(accepted, secrets.token(wanted.deploymentId, accepted.repeats));
  }

  @Endpoint('heartbeat')
  async heartbeat(call: Call<'heartbeat'>): Promise<HeartbeatAnswer> {
    return heartbeatAnswer(
      await this.change(call, { type: 'heartbeat', ...fromHolder(call.params, call.body) }),
    );
  }

  @Endpoint('complete')
  async complete(call: Call<'complete'>): Promise<DeploymentAnswer> {
    const { deployment } = await this.change(call, {
      type: 'complete',
      ...fromHolder(call.params, call.body),
    });
    return { deployment: publicDeployment(deployment) };
  }

  @Endpoint('cancel')
  cancel(call: Call<'cancel'>): Promise<InterventionAnswer> {
    return this.intervene(call, { type: 'cancel', deploymentId: call.params.id, ...call.body });
  }

  @Endpoint('forceRelease')
  forceRelease(call: Call<'forceRelease'>): Promise<InterventionAnswer> {
    return this.intervene(call, { type: 'forceRelease', deploymentId: call.params.id, ...call.body });
  }

  @Endpoint('approve')
  approve(call: Call<'approve'>): Promise<InterventionAnswer> {
    return this.intervene(call, { type: 'approve', deploymentId: call.params.id, ...call.body });
  }

  @Endpoint('decline')
  decline(call: Call<'decline'>): Promise<InterventionAnswer> {
    return this.intervene(call, { type: 'decline', deploymentId: call.params.id, ...call.body });
  }

  @Endpoint('reserveSlug')
  reserveSlug(call: Call<'reserveSlug'>): Promise<SlugAnswer> {
    return this.commands.execute(new ReserveSlug(call, call.params.project, call.params.slug));
  }

  @Endpoint('releaseSlug')
  releaseSlug(call: Call<'releaseSlug'>): Promise<SlugAnswer> {
    return this.commands.execute(new ReleaseSlug(call, call.params.project, call.params.slug));
  }

  private async requestClaim(
    type: RequestPublish['type'],
    call: PublishInput & Pick<Call<'publish'>, 'reply'>,
  ): Promise<ClaimAnswer> {
    const answer = await this.commands.execute(new RequestPublish(type, call));
    if (!answer.granted) call.reply.code(hasEnded(answer.deployment) ? 200 : 202);
    return answer;
  }

  private async intervene(
    call: Caller & Pick<Call<'start'>, 'params'>,
    command: DeploymentCommand,
  ): Promise<InterventionAnswer> {
    const { deployment, tooLate = false } = await this.change(call, command);
    return { deployment: publicDeployment(deployment), tooLate };
  }

  private change(
    call: Caller & Pick<Call<'start'>, 'params'>,
    command: DeploymentCommand,
  ): Promise<Accepted> {
    return this.commands.execute(new ChangeDeployment(call, call.params.project, command));
  }
}

/** The rules see a claim token only as its hash. */
function fromHolder<Body extends { claimToken: string }>(
  { id }: { id: string },
  { claimToken, ...report }: Body,
): { deploymentId: string; tokenHash: string } & Omit<Body, 'claimToken'> {
  return { deploymentId: id, tokenHash: hashSecret(claimToken), ...report };
}
