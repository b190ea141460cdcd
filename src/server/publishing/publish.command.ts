import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { ClaimAnswer, PublishBody, RollbackBody } from '../../contract/index.js';
import { isoTime, type PublishRequest } from '../../domain/index.js';
import type { Caller } from '../http/endpoint.js';
import { Refusal } from '../http/refusal.js';
import { hashSecret, newId } from '../ids.js';
import { Settings } from '../settings.js';
import { Admission } from './admission.js';
import { answerWith, claimAnswer } from './answers.js';
import { ClaimSecrets, type Repeatable } from './claim-tokens.js';
import { type FinalAnswer, Projects } from './projects.js';
import { explainRefusal } from './refusals.js';
import { Slugs } from './slugs.js';

export interface PublishWish extends Repeatable {
  readonly type: 'publish' | 'rollback';
  readonly project: string;
  readonly environment: string;
  readonly body: PublishBody & RollbackBody;
  readonly arrivedAt: number;
}

/** A publish or a rollback: both ask for an environment's claim. */
export class RequestPublish extends Command<ClaimAnswer | Refusal> {
  constructor(
    readonly caller: Caller,
    readonly wish: PublishWish,
  ) {
    super();
  }
}

@CommandHandler(RequestPublish)
export class RequestPublishHandler implements ICommandHandler<RequestPublish> {
  constructor(
    private readonly projects: Projects,
    private readonly slugs: Slugs,
    private readonly admission: Admission,
    private readonly settings: Settings,
  ) {}

  async execute({ caller, wish }: RequestPublish): Promise<ClaimAnswer | Refusal> {
    const { type, project, environment, body } = wish;
    if (body.override !== undefined && caller.principal.role !== 'admin') {
      return new Refusal('forbidden', 'Only an admin may use "override".');
    }
    const deploymentId = newId('dep');
    const secrets = new ClaimSecrets(wish);
    const isForCaller = body.runBy !== 'orchestrator';
    const tokenHash = isForCaller ? hashSecret(secrets.token(deploymentId)) : undefined;
    const key = secrets.key({ type, environment, body });
    const targetField = body.toVersion === undefined ? 'to' : 'toVersion';
    const decide = (slugGeneration?: number, isTrial = false): Promise<FinalAnswer> => {
      const request = this.fixChoices(wish, slugGeneration);
      return this.projects.decide(
        caller,
        project,
        {
          type,
          environment,
          request,
          deploymentId,
          tokenHash,
          key,
          to: body.to,
          toVersion: body.toVersion,
        },
        { isTrial },
      );
    };

    return this.admission.run(caller, { type, project, body }, async () => {
      // A reservation is never undone, so a rollback with nothing to go back to must not get that far.
      const tried = type === 'rollback' && body.slug ? await decide(undefined, true) : undefined;
      if (tried?.kind === 'refused' && tried.code === 'no_rollback_target')
        return explainRefusal(tried, targetField);
      const answer = await (body.slug
        ? this.slugs.withReservation(caller, project, body.slug, decide)
        : decide());
      return answerWith(
        answer,
        (accepted) =>
          claimAnswer(
            accepted,
            isForCaller ? secrets.token(accepted.deployment.id, accepted.repeats) : undefined,
          ),
        targetField,
      );
    });
  }

  private fixChoices(
    { type, body, arrivedAt }: PublishWish,
    slugGeneration: number | undefined,
  ): PublishRequest {
    return {
      arrivedAt: isoTime(arrivedAt),
      runBy: body.runBy ?? 'caller',
      kind: body.kind ?? 'deploy',
      onConflict: body.onConflict ?? (type === 'rollback' ? 'queue' : 'reject'),
      leaseSeconds: body.leaseSeconds ?? this.settings.leaseSeconds,
      version: body.version,
      actor: body.actor,
      source: body.source,
      runUrl: body.runUrl,
      slug: body.slug,
      slugGeneration,
      metadata: body.metadata,
      sequence: body.sequence,
      counter: body.counter,
      reason: body.reason,
      override: body.override,
      debounceSeconds: body.debounceSeconds,
      maxRunSeconds: body.maxRunSeconds,
      startTimeoutSeconds: body.startTimeoutSeconds,
      holdOnAbandon: body.holdOnAbandon,
    };
  }
}
