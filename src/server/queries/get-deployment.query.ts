import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { ViewRunner } from '../../../projections/runner.js';
import type { DeploymentAnswer, DeploymentQuery } from '../../contract/index.js';
import { type DeploymentState, hasEnded } from '../../domain/index.js';
import { requirePlace } from '../access/scope.js';
import { byDeadline } from '../deadline.js';
import type { Caller } from '../http/endpoint.js';
import { Refusal } from '../http/refusal.js';
import { DeploymentChanges } from './deployment-changes.js';
import { DeploymentLoader } from './deployment-loader.js';
import { WaitingReasons } from './waiting-reasons.js';

export class GetDeployment extends Query<DeploymentAnswer> {
  constructor(
    readonly caller: Caller,
    readonly target: { readonly project: string; readonly id: string },
    readonly query: DeploymentQuery,
    /** Ends a wait early, with the deployment as it is. */
    readonly signal: AbortSignal,
  ) {
    super();
  }
}

@QueryHandler(GetDeployment)
export class GetDeploymentHandler implements IQueryHandler<GetDeployment> {
  constructor(
    private readonly loader: DeploymentLoader,
    private readonly views: ViewRunner,
    private readonly changes: DeploymentChanges,
    private readonly waitingReasons: WaitingReasons,
  ) {}

  async execute(request: GetDeployment): Promise<DeploymentAnswer> {
    const [deployment] = await this.waitingReasons.show([await this.awaitChange(request)]);
    return { deployment: deployment! };
  }

  private async awaitChange(request: GetDeployment): Promise<DeploymentState> {
    const { caller, target, query, signal } = request;
    const waitUntil = performance.now() + (query.wait ?? 0) * 1000;
    await byDeadline(this.views.catchUp(), caller.deadline);
    if (!query.wait) return this.load(request);

    return this.changes.watch(target.id, async (changed) => {
      let deployment = await this.load(request);
      const after = query.after ?? deployment.revision;
      while (
        deployment.revision <= after &&
        !hasEnded(deployment) &&
        !signal.aborted &&
        performance.now() < waitUntil
      ) {
        await changed.wait(Math.ceil(waitUntil - performance.now()), signal);
        deployment = await this.load(request);
      }
      return deployment;
    });
  }

  private async load({ caller, target }: GetDeployment): Promise<DeploymentState> {
    const deployment = await this.loader.load(target.id);
    if (deployment?.project !== target.project)
      throw new Refusal('not_found', `The project ${target.project} has no deployment ${target.id}.`);
    requirePlace(caller.principal, undefined, deployment.environment);
    return deployment;
  }
}
