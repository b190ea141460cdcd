import {
  type ActiveFreeze,
  type Deployment,
  LIMITS,
  type Outdated,
  type RollbackTarget,
} from '../../contract/index.js';
import {
  denialText,
  hasEnded,
  heartbeatSeconds,
  MAX_WAITERS,
  publicDeployment,
  type Refused,
} from '../../domain/index.js';
import { who } from '../../wording/index.js';
import { invalid, Refusal } from '../http/refusal.js';

export function describe(deployment: Deployment): string {
  const { id, version, kind, rollbackTo } = deployment;
  const noun = rollbackTo ? 'rollback' : kind === 'deploy' ? 'deployment' : kind;
  return `${noun} ${id}${version ? ` ${rollbackTo ? 'to' : 'of'} version ${version}` : ''} by ${who(deployment)}`;
}

function standing(deployment: Deployment): string {
  if (deployment.waitingFor === 'lock') return 'is waiting for a lock';
  if (deployment.status === 'queued') return 'is waiting for its turn';
  if (deployment.status === 'running')
    return `has been running since ${deployment.startedAt}, and was last heard from at ${deployment.lastHeartbeatAt}`;
  return `has waited for ${deployment.workers === 'busy' ? 'a busy worker' : 'an orchestrator'} since ${deployment.claimedAt}`;
}

function frozen({ name, by, until, reason, deploymentId, recovery, allowRollbacks }: ActiveFreeze): string {
  if (deploymentId)
    return `The environment is on hold. ${reason} An admin can override the hold or release it.`;
  if (recovery)
    return `The environment is paused until ${until}. ${reason} An override does not pass the pause, but an admin can end it.`;
  return `The environment is frozen ${until ? `until ${until}` : 'until further notice'} (freeze "${name}", set by ${by}): ${reason.replace(/[.!?]$/, '')}. ${allowRollbacks ? 'A rollback passes it, and an' : 'An'} admin can override or lift it.`;
}

function listed(choices: readonly RollbackTarget[]): string {
  return choices
    .map(({ id, version }) => (version === null ? id : `version ${version} (${id})`))
    .join(' or ');
}

/** Both numbers, the counter, the deployment that is newer, and the way out. */
function outdatedBy(
  { cause, sequence, newerSequence, counter, deploymentId }: Outdated,
  newer?: Deployment,
): string {
  const subject = newer ? describe(newer) : `deployment ${deploymentId}`;
  const request = `Sequence ${sequence} of ${counter === null ? 'the unnamed counter' : `the counter "${counter}"`} is outdated`;
  const wayOut = `Do not deploy it. Run a newer pipeline, with a number above ${newerSequence}, or have an admin override this request.`;
  switch (cause) {
    case 'newer':
      return `${request}: ${subject} has sequence ${newerSequence}. ${wayOut} If the numbering has restarted, use a new counter.`;
    case 'rerun':
      return `${request}: it has run before, and running it again would go over ${subject}, which came later. ${wayOut}`;
    case 'rollback':
      return `${request}: ${subject} came after sequence ${newerSequence}, and this would undo it. ${wayOut}`;
    case 'inherited':
      return (
        `${request}: ${subject} had sequence ${newerSequence} before counters existed, which binds every counter. ${wayOut} ` +
        'If the numbering has restarted, override once under another counter, such as "upgrade". That frees this one.'
      );
  }
}

/** A loser is told to wait, and never that anything failed. */
function inProgress(deployment: Deployment, choices: readonly RollbackTarget[] | undefined): string {
  const { project, environment, rollbackTo } = deployment;
  const facts = `${describe(deployment)} ${standing(deployment)}`;
  if (!choices && deployment.cancelRequested)
    return `A publish of ${project} to ${environment} is already in progress, and has been asked to stop: ${facts}. Nothing needs changing: publish again once it has ended.`;
  if (!choices)
    return `A publish of ${project} to ${environment} is already in progress: ${facts}. Nothing is wrong and nothing needs changing: wait for it to finish.`;
  if (rollbackTo)
    return `A rollback of ${project} in ${environment} is already in progress: ${facts}. Wait for it to finish, or name a target to go back further.`;
  return `There is no default target, since either the live version or the running one may be the bad one: ${facts}. Name a target${choices.length > 0 ? `, such as ${listed(choices)}` : ''}, or use onConflict "cancel" to stop that deploy and undo it.`;
}

const WHY_NO_TARGET = {
  not_a_success: 'it names no deploy of this environment that succeeded',
  no_earlier_version:
    'there is nothing to roll back to, since no earlier version succeeded that has not been rolled back',
  after_recovery:
    'there is no default target, since the store may have lost later deploys. Check what is really live',
};

const WHY_NO_SOURCE = {
  nothing_live: 'nothing is live in that environment. Deploy there first',
  uncertain: 'what is live in that environment is uncertain. Let a deploy succeed there first',
  changing: 'what is live in that environment is being changed. Ask again when that has ended',
  other_version: 'another version is live in that environment than the one named. Check which one you mean',
};

function noRollbackTarget({ noTarget = 'not_a_success', choices = [] }: Refused, field: string): Refusal {
  const wayOut = choices.length > 0 ? ` You can name ${listed(choices)}.` : '';
  return new Refusal('invalid_request', `${field}: ${WHY_NO_TARGET[noTarget]}.${wayOut}`, {
    field,
    choices: [...choices],
  });
}

/** `targetField` is the field in which a rollback named its target. */
export function explainRefusal(refused: Refused, targetField = 'to'): Refusal {
  const { code, freeze, outdated, sameVersion, choices, denial } = refused;
  const deployment = refused.deployment && publicDeployment(refused.deployment);
  const subject = deployment ? describe(deployment) : 'a deployment';
  const about = { deploymentId: deployment?.id, deployment };
  const retryAfterSeconds = deployment && Math.min(Math.ceil(heartbeatSeconds(deployment)), 30);
  switch (code) {
    case 'publish_in_progress':
      return new Refusal(code, inProgress(deployment!, choices), {
        ...about,
        sameVersion,
        choices: choices && [...choices],
        retryAfterSeconds,
      });
    case 'queue_full':
      return new Refusal(
        code,
        deployment?.waitingFor === 'approval'
          ? `${MAX_WAITERS} requests are already waiting for approval here. Have some approved or cancelled.`
          : `${MAX_WAITERS} requests are already waiting behind ${subject}. Try again later.`,
        {
          ...about,
          retryAfterSeconds,
        },
      );
    case 'outdated':
      return new Refusal(code, outdatedBy(outdated!, deployment), { ...about, outdated });
    case 'environment_frozen':
      return new Refusal(code, frozen(freeze!), { freeze });
    case 'policy_denied':
      return new Refusal(code, denialText(denial!), { ...about, policy: denial!.policy, rule: denial!.rule });
    case 'no_approval_needed':
      return new Refusal(
        code,
        `No policy has asked for approval of ${subject}. To stop it, cancel it.`,
        about,
      );
    case 'nothing_to_promote':
      return invalid('from', WHY_NO_SOURCE[refused.noSource!]);
    case 'already_started':
      return new Refusal(code, `Someone else has started ${subject}. Do not run it.`, about);
    case 'not_claimed':
      return new Refusal(
        code,
        `There is no claim yet: ${subject} is still queued. Wait for its ${deployment?.waitingFor === 'approval' ? 'approval' : 'turn'}, or cancel it.`,
        about,
      );
    case 'claim_lost':
      return new Refusal(
        code,
        deployment && hasEnded(deployment)
          ? `The claim has ended: ${subject} is ${deployment.status}. Stop working on it.${deployment.denial ? ` ${denialText(deployment.denial)}` : ''}`
          : `This is not the claim token of ${subject}. Stop working on it.`,
        about,
      );
    case 'slug_in_use':
      return new Refusal(
        code,
        `The slug is in use by ${subject}, which is ${deployment && !hasEnded(deployment) ? deployment.status : 'live'}. Release it after a publish without it, or a destroy, has succeeded.`,
        about,
      );
    case 'slug_taken':
      return new Refusal(
        code,
        'Another project owns this slug. To go on, rename yours: choose a different slug.',
      );
    case 'idempotency_key_reused':
      return new Refusal(
        code,
        'This Idempotency-Key came with a different request before. Use a new key for a new request.',
      );
    case 'not_found':
      return new Refusal(code, 'This project has no such deployment.');
    case 'no_rollback_target':
      return noRollbackTarget(refused, targetField);
    case 'memory_limit':
      return new Refusal(
        'rate_limited',
        `This token's environments and unfinished deployments in this project have reached their limit of ${LIMITS.projectBytesPerToken / 2 ** 20} MiB, of which new environments may use two thirds. Nothing was recorded. Let deployments end, or use another token or project.`,
        { retryAfterSeconds: 30 },
      );
  }
}
