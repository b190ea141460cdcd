import type { Deployment, Review } from '../client/index.js';
import { who } from '../wording/index.js';
import { inert } from './output.js';

const reviewer = ({ person, at }: Review): string => `${person} at ${at}`;

/** What an auditor asks of a change: who asked, who agreed, under which rules, and what came of it. */
const COLUMNS: Record<string, (deployment: Deployment) => string | null | undefined> = {
  id: ({ id }) => id,
  requestedAt: ({ requestedAt }) => requestedAt,
  project: ({ project }) => project,
  environment: ({ environment }) => environment,
  kind: ({ kind, rollbackTo }) => (rollbackTo ? 'rollback' : kind),
  version: ({ version }) => version,
  previousVersion: ({ previousVersion }) => previousVersion,
  promotedFrom: ({ promotedFrom }) => promotedFrom?.environment,
  requestedBy: (deployment) => who(deployment),
  actor: ({ actor }) => actor,
  actorVerified: ({ verified }) => (verified?.actor ? 'yes' : 'no'),
  verifiedBy: ({ verified }) => verified?.provider,
  principal: ({ principal }) => principal,
  person: ({ person }) => person,
  approval: ({ approval }) => approval?.state,
  approvedBy: ({ approval }) => approval?.approvedBy.map(reviewer).join(', '),
  declinedBy: ({ approval }) => approval?.declinedBy && reviewer(approval.declinedBy),
  policies: ({ policies }) =>
    policies?.map(({ name, revision }) => `${name} (revision ${revision})`).join(', '),
  override: ({ override }) => (override === null ? 'no' : 'yes'),
  overrideReason: ({ override }) => override,
  rollbackReason: ({ rollbackReason }) => rollbackReason,
  status: ({ status }) => status,
  reason: ({ reason }) => reason,
  error: ({ error }) => error,
  lateResult: ({ lateResult }) => lateResult,
  stoppedBy: ({ stoppedBy }) => stoppedBy && `${stoppedBy.principal}: ${stoppedBy.reason}`,
  startedAt: ({ startedAt }) => startedAt,
  endedAt: ({ endedAt }) => endedAt,
  runUrl: ({ runUrl }) => runUrl,
  requestId: ({ requestId }) => requestId,
};

export const DEPLOYMENT_HEADING = Object.keys(COLUMNS);

/** A spreadsheet may skip spaces before a formula, so there are none. */
export function deploymentCells(deployment: Deployment): string[] {
  return Object.values(COLUMNS).map((cellOf) => inert((cellOf(deployment) ?? '').trimStart()));
}
