import type { Deployment } from '../client/index.js';
import { deploymentAddress } from '../wording/index.js';
import { place, shortTime, what } from './describe.js';
import { tell } from './output.js';
import { reviewCommand } from './suggestions.js';

/** How an approver can answer, if the deployment waits for one. */
export function howToApprove(serverUrl: string, deployment: Deployment): string[] {
  const { project, id, waitingFor, approval } = deployment;
  if (waitingFor !== 'approval' || !approval) return [];
  return [
    `approve at ${serverUrl}${deploymentAddress(project, id)}`,
    `or with: ${reviewCommand('approve', deployment)}`,
    `it is cancelled at ${shortTime(approval.expiresAt)} unless it is approved`,
  ];
}

export function tellOfApproval(serverUrl: string, deployment: Deployment): void {
  tell(`${place(deployment)}: ${what(deployment)} needs approval.`, 'yellow');
  for (const line of howToApprove(serverUrl, deployment)) tell(`  ${line}`);
}
