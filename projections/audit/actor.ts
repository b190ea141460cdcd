import {
  activeIn,
  type DeploymentState,
  type EnvironmentEvent,
  type EnvironmentState,
  SYSTEM_PRINCIPAL,
} from '../../src/domain/index.js';

const INTERVENTIONS: readonly EnvironmentEvent['type'][] = [
  'CancellationRequested',
  'DeploymentSuperseded',
  'DeploymentAbandoned',
  'HoldReleased',
  'ApprovalGiven',
  'ApprovalDeclined',
  'ActionDenied',
];

/** Whether a caller did this to a deployment, as opposed to its own holder or the passing of time. */
function isIntervention(event: EnvironmentEvent): boolean {
  if (event.principal === SYSTEM_PRINCIPAL) return false;
  if (event.type === 'DeploymentCancelled') return event.data.reason !== undefined;
  return INTERVENTIONS.includes(event.type);
}

/** An actor, with the principal that named it and the provider that vouched for it. */
export interface Actor {
  readonly name: string;
  readonly principal: string;
  readonly verifiedBy: string | null;
}

function actorFrom(
  request: Partial<Pick<DeploymentState, 'actor' | 'verified'>>,
  principal: string,
): Actor | null {
  const { actor: name, verified } = request;
  if (typeof name !== 'string') return null;
  return { name, principal, verifiedBy: verified?.actor ? verified.provider : null };
}

/** The actor under whose name the audit log lists an event. */
export function actorOf(
  event: EnvironmentEvent,
  before: EnvironmentState,
  deployment: DeploymentState | undefined,
): Actor | null {
  if (event.type === 'PublishRequested') return actorFrom(event.data, event.principal);
  if (isIntervention(event)) {
    // A publish that stops or replaces others has joined the queue by then. A cancel or a release names no actor.
    const cause = activeIn(before).find((each) => each.requestId === event.requestId);
    return cause ? actorFrom(cause, cause.principal) : null;
  }
  const { undecided } = before;
  const own = deployment && actorFrom(deployment, deployment.principal);
  return own ?? (undecided ? actorFrom(undecided.data, undecided.principal) : null);
}
