import type { Deployment, Shiplock } from '../client/index.js';
import { place } from './describe.js';
import { tell } from './output.js';
import { releaseCommand } from './suggestions.js';

/** Says so if a deployment that went wrong has left its environment on hold, which stops others too. */
export async function tellOfHold(shiplock: Shiplock, deployment: Deployment): Promise<void> {
  const { project, environment, id, holdOnFailure, holdOnAbandon } = deployment;
  if (!holdOnFailure && !holdOnAbandon) return;
  // The exit code is the deployment's, whether or not the server still answers.
  const state = await shiplock
    .getEnvironment(project, environment, {}, { retryMs: 0, timeoutMs: 2000 })
    .catch(() => undefined);
  const hold = state?.freezes.find(({ deploymentId }) => deploymentId === id);
  if (!hold) return;
  tell(`${place(deployment)} is on hold. ${hold.reason}`, 'yellow');
  tell(`  ${releaseCommand(deployment)}`);
}
