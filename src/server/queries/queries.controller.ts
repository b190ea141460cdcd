import { Controller } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type {
  AttentionItem,
  AuditItem,
  Deployment,
  DeploymentAnswer,
  Environment,
  Page,
  ReservedSlug,
} from '../../contract/index.js';
import { Authenticator } from '../access/authenticator.js';
import { assertInScope } from '../access/scope.js';
import { GetPastEnvironment } from '../history/get-past-environment.query.js';
import { type Call } from '../http/call.js';
import { Endpoint } from '../http/endpoint.js';
import { Shutdown } from '../lifecycle/shutdown.js';
import { Reads } from '../shares/reads.js';
import { GetDeployment } from './get-deployment.query.js';
import { GetEnvironment } from './get-environment.query.js';
import { ListAttention } from './list-attention.query.js';
import { ListSlugs } from './list-slugs.query.js';
import { ListAudit, ListDeployments, ListEnvironments } from './list.queries.js';

@Controller()
export class QueriesController {
  constructor(
    private readonly queries: QueryBus,
    private readonly reads: Reads,
    private readonly shutdown: Shutdown,
    private readonly authenticator: Authenticator,
  ) {}

  @Endpoint('getDeployment')
  async getDeployment(call: Call<'getDeployment'>): Promise<DeploymentAnswer> {
    const answer = await this.queries.execute(
      new GetDeployment(call, call.params, call.query, this.shutdown.signalFor(call.reply.raw)),
    );
    if (call.query.wait) await this.authenticator.requireStillValid(call.bearer);
    return answer;
  }

  @Endpoint('getEnvironment')
  getEnvironment(call: Call<'getEnvironment'>): Promise<Environment> {
    const { params, query } = call;
    return this.reads.run(call, params.project, () =>
      this.queries.execute(query.at ? new GetPastEnvironment(params, query.at) : new GetEnvironment(params)),
    );
  }

  @Endpoint('listEnvironments')
  listEnvironments(call: Call<'listEnvironments'>): Promise<Page<Environment>> {
    return this.reads.list(call, call.query, (scope) =>
      this.queries.execute(new ListEnvironments(scope, call.query)),
    );
  }

  @Endpoint('listAttention')
  listAttention(call: Call<'listAttention'>): Promise<Page<AttentionItem>> {
    return this.reads.list(call, call.query, (scope) =>
      this.queries.execute(new ListAttention(scope, call.query)),
    );
  }

  @Endpoint('listDeployments')
  listDeployments(call: Call<'listDeployments'>): Promise<Page<Deployment>> {
    return this.reads.list(call, call.query, (scope) =>
      this.queries.execute(new ListDeployments(scope, call.query)),
    );
  }

  @Endpoint('listSlugs')
  listSlugs(call: Call<'listSlugs'>): Promise<Page<ReservedSlug>> {
    const { project } = call.params;
    // A slug belongs to all of a project's environments.
    assertInScope(call.principal, project, '*');
    return this.reads.run(call, project, () => this.queries.execute(new ListSlugs(project, call.query)));
  }

  @Endpoint('listAudit')
  listAudit(call: Call<'listAudit'>): Promise<Page<AuditItem>> {
    return this.reads.list(call, call.query, (scope) =>
      this.queries.execute(new ListAudit(scope, call.query)),
    );
  }
}
