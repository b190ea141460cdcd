import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { ViewRunner } from '../../../projections/runner.js';
import type { Deployment, DeploymentAnswer, DeploymentQuery } from '../../contract/index.js';
import { hasEnded } from '../../domain/index.js';
import type { Caller } from '../http/call.js';
import { byDeadline } from '../http/deadline.js';
import { Reads } from '../shares/reads.js';
import { DeploymentChanges } from './deployment-changes.js';
import { DeploymentLoader } from './deployment-loader.js';
import { type DeploymentRef, requireVisible } from './deployment-ref.js';

export class GetDeployment extends Query<DeploymentAnswer> {
  constructor(
    readonly caller: Caller,
    readonly target: DeploymentRef,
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
    private readonly reads: Reads,
  ) {}

  async execute(request: GetDeployment): Promise<DeploymentAnswer> {
    const { caller, target, query, signal } = request;
    const waitUntil = performance.now() + (query.wait ?? 0) * 1000;
    await byDeadline(this.views.catchUp(), caller.deadline);
    if (!query.wait) return { deployment: await this.load(request) };

    return this.changes.watch(caller.principal.name, target.id, async (changed) => {
      let { after } = query;
      // A wait keeps no deployment in memory, since ten thousand with large metadata would not fit.
      const look = async (): Promise<DeploymentAnswer | undefined> => {
        const deployment = await this.load(request);
        after ??= deployment.revision;
        const isOver = hasEnded(deployment) || signal.aborted || performance.now() >= waitUntil;
        return isOver || deployment.revision > after ? { deployment } : undefined;
      };
      let answer: DeploymentAnswer | undefined;
      while (!(answer = await look())) await changed.wait(Math.ceil(waitUntil - performance.now()), signal);
      return answer;
    });
  }

  private async load({ caller, target }: GetDeployment): Promise<Deployment> {
    const deployment = await this.loader.load(caller.principal.name, target.id);
    this.reads.refuseIfQuarantined(target.project);
    return requireVisible(caller, target, deployment);
  }
}
