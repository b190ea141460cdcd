import { Controller } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { AuditItem, Deployment, DeploymentAnswer, Environment, Page } from '../../contract/index.js';
import { Authenticator } from '../access/authenticator.js';
import { GetPastEnvironment } from '../history/get-past-environment.query.js';
import { type Call, Endpoint } from '../http/endpoint.js';
import { Shutdown } from '../shutdown.js';
import { GetDeployment } from './get-deployment.query.js';
import { GetEnvironment } from './get-environment.query.js';
import { ListAudit, ListDeployments, ListEnvironments } from './list.queries.js';

@Controller()
export class QueriesController {
  constructor(
    private readonly queries: QueryBus,
    private readonly shutdown: Shutdown,
    private readonly authenticator: Authenticator,
  ) {}

  @Endpoint('getDeployment')
  async getDeployment(call: Call<'getDeployment'>): Promise<DeploymentAnswer> {
    const answer = await this.queries.execute(
      new GetDeployment(call, call.params, call.query, this.shutdown.signalFor(call.reply.raw)),
    );
    if (call.query.wait) await this.authenticator.requireStillValid(call.request.bearer);
    return answer;
  }

  @Endpoint('getEnvironment')
  getEnvironment({ params, query: { at } }: Call<'getEnvironment'>): Promise<Environment> {
    return this.queries.execute(at ? new GetPastEnvironment(params, at) : new GetEnvironment(params));
  }

  @Endpoint('listEnvironments')
  listEnvironments({ principal, query }: Call<'listEnvironments'>): Promise<Page<Environment>> {
    return this.queries.execute(new ListEnvironments(principal, query));
  }

  @Endpoint('listDeployments')
  listDeployments({ principal, query }: Call<'listDeployments'>): Promise<Page<Deployment>> {
    return this.queries.execute(new ListDeployments(principal, query));
  }

  @Endpoint('listAudit')
  listAudit({ principal, query }: Call<'listAudit'>): Promise<Page<AuditItem>> {
    return this.queries.execute(new ListAudit(principal, query));
  }
}
