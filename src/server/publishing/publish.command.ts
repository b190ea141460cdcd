import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type {
  ClaimAnswer,
  EnvironmentRef,
  PublishBody,
  PublishRequest,
  RollbackBody,
} from '../../contract/index.js';
import { type Answer, isoTime, requesterOf } from '../../domain/index.js';
import { hashSecret, newId } from '../../runtime/ids.js';
import { assertInScope } from '../access/scope.js';
import type { AuthenticatedCaller } from '../http/call.js';
import { invalid, Refusal } from '../http/refusal.js';
import { Locks } from '../locks/locks.js';
import { Settings } from '../settings.js';
import { Admission } from './admission.js';
import { claimAnswer, requireAccepted } from './answers.js';
import { ClaimSecrets } from './claim-tokens.js';
import { Projects } from './projects.js';
import { explainRefusal } from './refusals.js';
import { Slugs } from './slugs.js';

export interface PublishInput extends AuthenticatedCaller {
  readonly params: EnvironmentRef;
  readonly body: PublishBody & RollbackBody;
  readonly idempotencyKey: string | undefined;
}

/** A publish or a rollback: both ask for an environment's claim. */
export class RequestPublish extends Command<ClaimAnswer> {
  constructor(
    readonly type: 'publish' | 'rollback',
    readonly input: PublishInput,
  ) {
    super();
  }
}

@CommandHandler(RequestPublish)
export class RequestPublishHandler implements ICommandHandler<RequestPublish> {
  constructor(
    private readonly projects: Projects,
    private readonly slugs: Slugs,
    private readonly locks: Locks,
    private readonly admission: Admission,
    private readonly settings: Settings,
  ) {}

  async execute({ type, input }: RequestPublish): Promise<ClaimAnswer> {
    const { body } = input;
    const { project, environment } = input.params;
    const { to, toVersion, ...choices } = body;
    if (body.override !== undefined && input.principal.role !== 'admin')
      throw new Refusal('forbidden', 'Only an admin may use "override".');
    assertInScope(input.principal, undefined, body.from);
    if (body.from === environment) throw invalid('from', 'must name another environment');

    const deploymentId = newId('dep');
    const secrets = new ClaimSecrets(input);
    const isForCaller = body.runBy !== 'orchestrator';
    const tokenHash = isForCaller ? hashSecret(secrets.token(deploymentId)) : undefined;
    const key = secrets.key({ type, environment, body });
    const decide = async (slugGeneration?: number, isTrial = false): Promise<Answer> => {
      const request = {
        slugGeneration,
        ...this.applyDefaults(type, choices, input.arrivedAt),
        ...requesterOf(input.principal),
      };
      const command = { type, environment, request, deploymentId, tokenHash, key, to, toVersion };
      const decided = await this.projects.decide(input, project, command, { isTrial });
      return decided.kind === 'needsLocks' && !isTrial
        ? this.locks.request(input, project, command, decided)
        : decided;
    };

    const targetField = toVersion === undefined ? 'to' : 'toVersion';
    const answer = await this.admission.run(input, { type, project, body }, async () => {
      if (!body.slug) return decide();
      // A reservation is never undone, so a request with nothing to deploy must not get that far.
      const tried = type === 'rollback' || body.from ? await decide(undefined, true) : undefined;
      if (tried?.kind === 'refused' && (tried.noTarget || tried.noSource))
        throw explainRefusal(tried, targetField);
      return this.slugs.withReservation(input, project, body.slug, decide);
    });
    const accepted = requireAccepted(answer, targetField);
    return claimAnswer(
      accepted,
      isForCaller ? secrets.token(accepted.deployment.id, accepted.repeats) : undefined,
    );
  }

  private applyDefaults(
    type: RequestPublish['type'],
    choices: Partial<PublishRequest>,
    arrivedAt: number,
  ): PublishRequest {
    return {
      arrivedAt: isoTime(arrivedAt),
      runBy: 'caller',
      kind: 'deploy',
      onConflict: type === 'rollback' ? 'queue' : 'reject',
      leaseSeconds: this.settings.leaseSeconds,
      ...choices,
    };
  }
}
