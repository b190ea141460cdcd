import { Controller } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import type {
  ClaimAnswer,
  DeploymentAnswer,
  HeartbeatAnswer,
  InterventionAnswer,
  SlugAnswer,
} from '../../contract/index.js';
import { hasEnded } from '../../domain/index.js';
import { type Call, Endpoint } from '../http/endpoint.js';
import { Refusal } from '../http/refusal.js';
import { CompleteDeployment } from './complete.command.js';
import { SendHeartbeat } from './heartbeat.command.js';
import { Intervene } from './intervene.command.js';
import { RequestPublish } from './publish.command.js';
import { ReleaseSlug, ReserveSlug } from './slugs.commands.js';
import { StartDeployment } from './start.command.js';

@Controller()
export class PublishingController {
  constructor(private readonly commands: CommandBus) {}

  @Endpoint('publish')
  publish(call: Call<'publish'>): Promise<ClaimAnswer | Refusal> {
    return this.requestClaim('publish', call);
  }

  @Endpoint('rollback')
  rollback(call: Call<'rollback'>): Promise<ClaimAnswer | Refusal> {
    return this.requestClaim('rollback', call);
  }

  @Endpoint('start')
  start(call: Call<'start'>): Promise<ClaimAnswer | Refusal> {
    const body = { ...call.body, bearer: call.request.bearer, key: call.idempotencyKey };
    return this.commands.execute(new StartDeployment(call, call.params, body));
  }

  @Endpoint('heartbeat')
  heartbeat(call: Call<'heartbeat'>): Promise<HeartbeatAnswer | Refusal> {
    return this.commands.execute(new SendHeartbeat(call, call.params, call.body));
  }

  @Endpoint('complete')
  complete(call: Call<'complete'>): Promise<DeploymentAnswer | Refusal> {
    return this.commands.execute(new CompleteDeployment(call, call.params, call.body));
  }

  @Endpoint('cancel')
  cancel(call: Call<'cancel'>): Promise<InterventionAnswer | Refusal> {
    return this.commands.execute(new Intervene(call, call.params, { type: 'cancel', ...call.body }));
  }

  @Endpoint('forceRelease')
  forceRelease(call: Call<'forceRelease'>): Promise<InterventionAnswer | Refusal> {
    return this.commands.execute(new Intervene(call, call.params, { type: 'forceRelease', ...call.body }));
  }

  @Endpoint('reserveSlug')
  reserveSlug(call: Call<'reserveSlug'>): Promise<SlugAnswer | Refusal> {
    return this.commands.execute(new ReserveSlug(call, call.params.project, call.params.slug));
  }

  @Endpoint('releaseSlug')
  releaseSlug(call: Call<'releaseSlug'>): Promise<SlugAnswer | Refusal> {
    return this.commands.execute(new ReleaseSlug(call, call.params.project, call.params.slug));
  }

  private async requestClaim(
    type: 'publish' | 'rollback',
    call: Call<'publish'> | Call<'rollback'>,
  ): Promise<ClaimAnswer | Refusal> {
    const {
      params: { project, environment },
      body,
      idempotencyKey: key,
      request: { bearer, arrivedAt },
    } = call;
    const answer = await this.commands.execute(
      new RequestPublish(call, { type, project, environment, body, bearer, key, arrivedAt }),
    );
    if (!(answer instanceof Refusal || answer.granted))
      call.reply.code(hasEnded(answer.deployment) ? 200 : 202);
    return answer;
  }
}
