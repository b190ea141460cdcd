import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { listAwaitingApproval, loadDeployments } from '../../../projections/deployments/queries.js';
import { loadEachOnce } from '../../../projections/environments/queries.js';
import type { ReadScope } from '../../../projections/scope.js';
import type {
  ApprovalsQuery,
  EnvironmentRef,
  Page,
  PendingApproval,
  Principal,
  SourceDeployment,
} from '../../contract/index.js';
import { Database } from '../../database/database.js';
import {
  covers,
  type DeploymentState,
  findReviewerDenial,
  hasApproved,
  isLeftBehind,
  publicDeployment,
  publicEnvironment,
  versionOf,
  withReasonForWaiting,
} from '../../domain/index.js';
import { CurrentConditions } from '../conditions/current-conditions.js';

export class ListApprovals extends Query<Page<PendingApproval>> {
  constructor(
    readonly principal: Principal,
    readonly scope: ReadScope,
    readonly filters: ApprovalsQuery,
  ) {
    super();
  }
}

@QueryHandler(ListApprovals)
export class ListApprovalsHandler implements IQueryHandler<ListApprovals> {
  constructor(
    private readonly database: Database,
    private readonly conditions: CurrentConditions,
  ) {}

  async execute({ principal, scope, filters }: ListApprovals): Promise<Page<PendingApproval>> {
    const { searches } = this.database;
    const [page] = await Promise.all([
      listAwaitingApproval(searches, filters, scope),
      this.conditions.confirm(),
    ]);
    const sources = page.items.flatMap((deployment) => sourcesOf(deployment, principal));
    const [environmentOf, successes] = await Promise.all([
      loadEachOnce(searches, [...page.items, ...sources]),
      loadDeployments(
        searches,
        sources.map(({ deploymentId }) => deploymentId),
      ),
    ]);
    const conditions = this.conditions.get();
    const liveIn = (ref: EnvironmentRef): Pick<PendingApproval, 'live' | 'liveUncertain'> => {
      const { live, liveUncertain } = publicEnvironment(environmentOf(ref), conditions);
      return { live, liveUncertain };
    };

    const items = page.items.map((deployment): PendingApproval => {
      const after = sourcesOf(deployment, principal).map((source) => {
        const success = successes.find(({ id }) => id === source.deploymentId);
        const { versions } = environmentOf(source);
        return {
          environment: source.environment,
          success: success ? publicDeployment(success) : null,
          isLeftBehind: !!success && isLeftBehind(versions, versionOf(success), success.fence ?? 0),
          ...liveIn(source),
        };
      });
      return {
        deployment: publicDeployment(withReasonForWaiting(deployment, environmentOf(deployment), conditions)),
        ...rightsOver(deployment, principal),
        ...liveIn(deployment),
        after,
      };
    });
    return { ...page, items };
  }
}

/** The successes in other environments that it rests on, as far as the principal may see them. */
function sourcesOf(
  { project, promotedFrom, internal }: DeploymentState,
  principal: Principal,
): (SourceDeployment & EnvironmentRef)[] {
  const all = [...(internal.priorSuccesses ?? []), ...(promotedFrom ? [promotedFrom] : [])];
  return [...new Map(all.map((source) => [source.environment, { ...source, project }])).values()].filter(
    ({ environment }) => covers(principal.environments, environment),
  );
}

function rightsOver(
  deployment: DeploymentState,
  principal: Principal,
): Pick<PendingApproval, 'mayApprove' | 'mayDecline' | 'whyNot'> {
  const denied =
    principal.role === 'viewer'
      ? 'To approve or decline, you need the role deployer.'
      : findReviewerDenial(principal, deployment)?.detail;
  const whyNot = denied ?? (hasApproved(principal, deployment) ? 'You have approved it already.' : null);
  return { mayApprove: whyNot === null, mayDecline: denied === undefined, whyNot };
}
