import type { Deployment, Environment, InProgress } from '../client/index.js';
import { nounFor, whyEnded, whyWaiting } from '../wording/index.js';
import {
  type Advice,
  deploysVersion,
  DO_NOT_GO_ROUND,
  isCertainlyLive,
  KEPT_BY_HOLD,
  NO_WORKER,
  NOT_THE_APP,
  POLICY_REFUSED,
  waitFor,
} from './advice.js';

/** What the agent asked to publish. */
export interface AgentRequest {
  readonly version?: string;
  /** The deployment that its request made, unless it was refused. */
  readonly deploymentId?: string;
}

const NOT_OUT = 'Your version has not gone out.';

function delivers(deployment: Deployment, request: AgentRequest): boolean {
  return deployment.id === request.deploymentId || deploysVersion(deployment, request.version);
}

/** The holder or waiter that is to deploy the agent's version. */
export function nextDelivery({ current, queue }: Environment, request: AgentRequest): Deployment | undefined {
  return (current ? [current, ...queue] : queue).find((deployment) => delivers(deployment, request));
}

/** Without both versions, a deploy may or may not hold the agent's changes. */
function mayDeliver({ kind, version, rollbackTo }: Deployment, request: AgentRequest): boolean {
  return kind === 'deploy' && !rollbackTo && (version === null || request.version === undefined);
}

function relation(deployment: Deployment, request: AgentRequest): string {
  if (delivers(deployment, request))
    return deployment.cancelRequested
      ? 'It has your version, but was asked to stop, so your version may not go out with it.'
      : 'It has your version, so there is no need to publish again.';
  if (mayDeliver(deployment, request)) return 'Whether it has your changes is unknown.';
  const why = deployment.kind === 'deploy' ? 'It has a different version' : 'It publishes nothing';
  return `${why}, so your version will not go out with it.`;
}

export function adviceOnLoss({ deployment }: InProgress, request: AgentRequest): Advice {
  const { status, workers, id } = deployment;
  const sentences = [
    `A ${nounFor(deployment, 'publish')} is already ${status === 'running' ? 'running' : 'waiting to start'}.`,
    workers === 'none' && NO_WORKER,
    'Nothing is wrong with the app: wait, and change nothing.',
    relation(deployment, request),
    waitFor(id),
  ];
  return { result: 'in_progress', nextAction: 'wait', published: false, message: join(sentences) };
}

function join(sentences: (string | false)[]): string {
  return sentences.filter(Boolean).join(' ');
}

/** `waited` says that a wait has run out, so that a worker would have shown up by now if there were one. */
export function adviceOnActive(
  deployment: Deployment,
  request: AgentRequest | undefined,
  { waited, isKeptOut }: { waited: boolean; isKeptOut: boolean },
): Advice {
  const { id, status, workers, waitingFor } = deployment;
  if (waitingFor === 'approval') {
    const message =
      'It waits until a person approves it, which can take hours. You cannot approve it, and publishing again does ' +
      `not help. ${NOT_THE_APP}. ${DO_NOT_GO_ROUND} Give the user \`approvalUrl\`, and wait for the person. ${waitFor(id)}`;
    return { result: 'awaiting_approval', nextAction: 'wait', published: request && false, message };
  }
  const stuck = waitingFor === 'freeze' || isKeptOut || (waited && workers === 'none');
  const isOthers = request !== undefined && !delivers(deployment, request);
  const sentences = [
    `The ${nounFor(deployment, 'publish')}${isOthers ? ' in your way' : ''} is ${whyWaiting(deployment) ?? 'under way'}.`,
    isKeptOut && KEPT_BY_HOLD,
    workers === 'none' && NO_WORKER,
    isOthers ? relation(deployment, request) : request !== undefined && 'Your version has not gone out yet.',
    stuck ? `${NOT_THE_APP}, and tell the user. To keep waiting:` : 'Change nothing.',
    waitFor(id),
  ];
  return {
    result: status,
    nextAction: stuck ? 'ask_user' : 'wait',
    published: request && false,
    message: join(sentences),
  };
}

/** Whether the agent's version went out, now that the deployment it waited for has ended. */
export function adviceOnEnded(
  ended: Deployment,
  request: AgentRequest | undefined,
  state: Environment,
): Advice {
  if (!request) return adviceWithoutRequest(ended);
  if (delivers(ended, request) && ended.status !== 'superseded') return adviceOnOwnResult(ended, state);

  const next = nextDelivery(state, request);
  if (next) {
    const message = `Your version has not gone out yet, but another deployment has it. ${NOT_THE_APP}. ${waitFor(next.id)}`;
    return { result: next.status, nextAction: 'wait', published: false, message };
  }
  if (isCertainlyLive(state, request.version)) {
    const message = `Your version is live, through deployment ${state.live?.id}. There is no need to publish again.`;
    return { result: 'live', nextAction: 'none', published: true, message };
  }
  if (!delivers(ended, request)) return adviceOnOthersResult(ended, request, state);
  const message = `${NOT_OUT} A later request took its place, and publishing again could undo that one. ${NOT_THE_APP}, and ask the user.`;
  return { result: 'superseded', nextAction: 'ask_user', published: false, message };
}

function adviceOnOwnResult(ended: Deployment, { live, liveUncertain }: Environment): Advice {
  const { id, status, version, startedAt } = ended;
  if (status === 'succeeded') {
    const stillLive =
      !liveUncertain && live && (live.id === id || (version !== null && live.version === version));
    const message = join([
      'The publish succeeded, and your version went out.',
      !stillLive && 'A later deployment has changed the environment since; check_status shows what is live.',
    ]);
    return { result: status, nextAction: 'none', published: true, message };
  }
  const state = startedAt
    ? 'Your version is not known to be live, and may have been applied in part.'
    : NOT_OUT;
  const advice = (nextAction: Advice['nextAction'], message: string): Advice => ({
    result: status,
    nextAction,
    published: false,
    message: `${message} ${state}`,
  });
  if (status === 'failed') return advice('investigate', 'The publish failed; deployment.error says why.');
  if (ended.approval?.state === 'declined') {
    const message = `A person declined it; \`deployment.approval\` says who, and why. Do not publish it again. ${DO_NOT_GO_ROUND} Tell the user.`;
    return { ...advice('ask_user', message), result: 'declined' };
  }
  if (ended.approval?.state === 'expired') {
    const message = `No one approved it in time. ${NOT_THE_APP}, and ask the user before publishing again.`;
    return { ...advice('ask_user', message), result: 'approval_expired' };
  }
  if (ended.denial) return { ...advice('ask_user', POLICY_REFUSED), result: 'policy_denied' };
  if (status === 'cancelled')
    return advice('ask_user', 'The publish was cancelled. Ask the user before publishing again.');
  return advice(
    'ask_user',
    `The publish was abandoned: ${whyEnded(ended)}. ${NOT_THE_APP}, and tell the user.`,
  );
}

/** Whether someone has taken a version away on purpose since `ended` was in the way. It may have been the agent's. */
function isTakingBack(ended: Deployment, { current, queue, live }: Environment): boolean {
  const liveSince = (live?.endedAt ?? '') >= (ended.endedAt ?? '') ? live : null;
  return [ended, current, ...queue, liveSince].some(
    (other) => other?.rollbackTo || other?.kind === 'destroy',
  );
}

function adviceOnOthersResult(ended: Deployment, request: AgentRequest, state: Environment): Advice {
  const unknown = ended.status === 'succeeded' && mayDeliver(ended, request);
  const advice = (nextAction: Advice['nextAction'], next: string): Advice => ({
    result: 'not_published',
    nextAction,
    published: unknown ? undefined : false,
    message: join([
      `The ${nounFor(ended, 'publish')} in your way has ended.`,
      unknown ? 'Whether it had your changes is unknown.' : 'Your version did not go out with it.',
      `${NOT_THE_APP}. ${next}`,
    ]),
  });
  if (isTakingBack(ended, state))
    return advice('ask_user', 'Publishing could undo a rollback or a teardown, so ask the user first.');
  if (ended.reason === 'never_started' && ended.status === 'abandoned')
    return advice('ask_user', 'No worker started it, so tell the user before you publish again.');
  return advice('publish_again', 'Call publish again with the same input.');
}

/** The agent found the id elsewhere, or this server has restarted since its publish. */
function adviceWithoutRequest(ended: Deployment): Advice {
  return {
    result: ended.status,
    nextAction: ended.status === 'succeeded' ? 'none' : 'ask_user',
    message:
      `This ${nounFor(ended, 'publish')} has ended with the status ${ended.status}. It may be someone else's, so change nothing ` +
      'because of it. To learn whether your version went out, call wait_for_deployment again with your version.',
  };
}
