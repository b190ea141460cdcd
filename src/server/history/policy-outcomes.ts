import type { ReadScope } from '../../../projections/scope.js';
import type { DeploymentOutcome, Explanation } from '../../contract/index.js';
import { type DeploymentState, holdOptionFor } from '../../domain/index.js';
import type { HistoryReader } from './history-reader.js';

export async function holdOf(
  history: HistoryReader,
  deployment: DeploymentState,
): Promise<DeploymentOutcome['hold']> {
  const { id, project, environment, startedAt } = deployment;
  const option = startedAt && holdOptionFor(deployment);
  if (!option || !deployment[option]) return undefined;
  for await (const page of history.audit({ project, environment, type: ['HoldReleased'] })) {
    const release = page.find(({ deploymentId }) => deploymentId === id);
    if (release) return { releasedAt: release.at, releasedBy: release.principal };
  }
  return { releasedAt: null, releasedBy: null };
}

/** Such a refusal is no part of its deployment's own story, but it is what the caller asks about. */
export async function deniedActionOf(
  history: HistoryReader,
  requestId: string,
  scope: ReadScope,
): Promise<Explanation['deniedAction']> {
  for await (const page of history.audit({ requestId, type: ['ActionDenied'] }, scope)) {
    const [item] = page;
    if (item?.type !== 'ActionDenied') continue;
    return { requestId, principal: item.principal, action: item.data.action, denial: item.data.denial };
  }
  return undefined;
}
