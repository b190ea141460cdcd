import {
  activeIn,
  type DeploymentState,
  type EnvironmentEvent,
  type EnvironmentState,
  SYSTEM_PRINCIPAL,
} from '../../src/domain/index.js';

/** Whether a caller did this to a deployment, as opposed to its own holder or the passing of time. */
function isIntervention(event: EnvironmentEvent): boolean {
  if (event.principal === SYSTEM_PRINCIPAL) return false;
  if (event.type === 'DeploymentCancelled') return event.data.reason !== undefined;
  return ['CancellationRequested', 'DeploymentSuperseded', 'DeploymentAbandoned', 'HoldReleased'].includes(
    event.type,
  );
}

/** The actor under whose name the audit log lists an event. */
export function actorOf(
  event: EnvironmentEvent,
  before: EnvironmentState,
  deployment: DeploymentState | undefined,
): string | null {
  if (event.type === 'PublishRequested') return event.data.actor ?? null;
  if (!isIntervention(event)) return deployment?.actor ?? before.undecided?.data.actor ?? null;
  // A publish that stops or replaces others has joined the queue by then. A cancel or a release names no actor.
  const cause = activeIn(before).find((each) => each.requestId === event.requestId);
  return cause?.actor ?? null;
}
