import type { Deployment, Environment, InProgress, ShiplockError } from '../client/index.js';

/**
 * What happened and what to do about it. An agent acts on the message, so it holds only Shiplock's own words, names
 * and ids; what others wrote stays in the fields beside it.
 */
export interface Advice {
  readonly result: string;
  readonly nextAction: 'wait' | 'none' | 'rename' | 'investigate' | 'ask_user';
  readonly message: string;
}

const BRIEF_FIELDS = [
  'id',
  'project',
  'environment',
  'status',
  'version',
  'actor',
  'progress',
  'error',
  'url',
  'reason',
  'supersededBy',
  'requestedAt',
  'lastHeartbeatAt',
  'endedAt',
] as const;

/** The part of a deployment that is worth an agent's context. */
export function brief(deployment: Deployment): Partial<Deployment> {
  return Object.fromEntries(
    BRIEF_FIELDS.filter((field) => deployment[field] !== null).map((field) => [field, deployment[field]]),
  );
}

function waitFor(id: string | null): string {
  return `Call wait_for_deployment with deploymentId ${id}.`;
}

export function adviceOnLoss({ deployment, sameVersion }: InProgress, version: string | undefined): Advice {
  const afterwards = sameVersion
    ? 'It has your version, so there is no need to publish again.'
    : version === undefined || deployment.version === null
      ? 'Whether it has your changes is unknown; if you need them live, publish again once it has ended.'
      : 'It has a different version; publish again once it has ended.';
  return {
    result: 'in_progress',
    nextAction: 'wait',
    message: `A publish is already running. Nothing is wrong with the app: wait, and change nothing. ${afterwards} ${waitFor(deployment.id)}`,
  };
}

export function adviceOnDeployment({ id, status, supersededBy }: Deployment): Advice {
  const advice = (nextAction: Advice['nextAction'], message: string): Advice => ({
    result: status,
    nextAction,
    message,
  });
  switch (status) {
    case 'queued':
      return advice('wait', `The publish is waiting for its turn. Change nothing. ${waitFor(id)}`);
    case 'claimed':
    case 'running':
      return advice('wait', `The publish is under way. Change nothing. ${waitFor(id)}`);
    case 'succeeded':
      return advice('none', 'The publish succeeded.');
    case 'failed':
      return advice('investigate', 'The publish failed; deployment.error says why.');
    case 'cancelled':
      return advice('ask_user', 'The publish was cancelled. Ask the user before publishing again.');
    case 'superseded':
      return advice(
        'wait',
        `A newer publish took its place. Nothing is wrong with the app. ${waitFor(supersededBy)}`,
      );
    case 'abandoned':
      return advice(
        'ask_user',
        'Whatever was to run the publish never started, went silent or was released. That is no fault of the app: change nothing in it, and tell the user.',
      );
  }
}

const FROZEN =
  'Deploys to this environment are frozen. Nothing is wrong with the app: change nothing, and tell the user.';

export function adviceOnRefusal({ code }: ShiplockError): Advice {
  if (code === 'environment_frozen') return { result: 'frozen', nextAction: 'ask_user', message: FROZEN };
  if (code === 'slug_taken') {
    return {
      result: code,
      nextAction: 'rename',
      message: 'Another app has this slug. Choose another slug, and change nothing else.',
    };
  }
  return {
    result: code,
    nextAction: 'wait',
    message: 'Too many publishes are waiting. Change nothing, and try again later.',
  };
}

export function adviceOnOutage({ outcomeUnknown }: ShiplockError): Advice {
  const next = outcomeUnknown
    ? 'The publish may have been accepted, so call check_status before publishing again.'
    : 'Make the same call again later.';
  return {
    result: 'unavailable',
    nextAction: 'wait',
    message: `Shiplock is unavailable. Nothing is wrong with the app: change nothing. ${next}`,
  };
}

export function adviceOnEnvironment({ current, queue, freezes }: Environment): Advice {
  if (!current && freezes.length > 0) return { result: 'frozen', nextAction: 'ask_user', message: FROZEN };
  const ahead = current ?? queue[0];
  return ahead
    ? { result: 'busy', nextAction: 'wait', message: `A publish is under way. ${waitFor(ahead.id)}` }
    : { result: 'free', nextAction: 'none', message: 'No publish is running.' };
}
