import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { listAudit } from '../../../projections/audit/queries.js';
import { listDeployments } from '../../../projections/deployments/queries.js';
import { listEnvironments } from '../../../projections/environments/queries.js';
import { ViewRunner } from '../../../projections/runner.js';
import type {
  AuditItem,
  AuditQuery,
  Deployment,
  DeploymentsQuery,
  Environment,
  EnvironmentsQuery,
  Page,
  Principal,
} from '../../contract/index.js';
import { Database } from '../../database/database.js';
import { publicEnvironment } from '../../domain/index.js';
import { CurrentConditions } from '../conditions/current-conditions.js';
import { auditScope } from '../access/scope.js';
import { WaitingReasons } from './waiting-reasons.js';

/** A page of what the principal may see. */
abstract class ListQuery<Filters, Item> extends Query<Page<Item>> {
  constructor(
    readonly principal: Principal,
    readonly filters: Filters,
  ) {
    super();
  }
}

export class ListDeployments extends ListQuery<DeploymentsQuery, Deployment> {}
export class ListAudit extends ListQuery<AuditQuery, AuditItem> {}
export class ListEnvironments extends ListQuery<EnvironmentsQuery, Environment> {}

@QueryHandler(ListDeployments)
export class ListDeploymentsHandler implements IQueryHandler<ListDeployments> {
  constructor(
    private readonly database: Database,
    private readonly views: ViewRunner,
    private readonly waitingReasons: WaitingReasons,
  ) {}

  async execute({ principal, filters }: ListDeployments): Promise<Page<Deployment>> {
    await this.views.catchUp();
    const { items, next } = await listDeployments(this.database.searches, filters, principal);
    return { items: await this.waitingReasons.show(items), next };
  }
}

@QueryHandler(ListAudit)
export class ListAuditHandler implements IQueryHandler<ListAudit> {
  constructor(
    private readonly database: Database,
    private readonly views: ViewRunner,
  ) {}

  async execute({ principal, filters }: ListAudit): Promise<Page<AuditItem>> {
    await this.views.catchUp();
    return listAudit(this.database.searches, filters, auditScope(principal));
  }
}

@QueryHandler(ListEnvironments)
export class ListEnvironmentsHandler implements IQueryHandler<ListEnvironments> {
  constructor(
    private readonly database: Database,
    private readonly views: ViewRunner,
    private readonly conditions: CurrentConditions,
  ) {}

  async execute({ principal, filters }: ListEnvironments): Promise<Page<Environment>> {
    await Promise.all([this.views.catchUp(), this.conditions.confirm()]);
    const { items, next } = await listEnvironments(this.database.searches, filters, principal);
    const conditions = this.conditions.get();
    return { items: items.map((state) => publicEnvironment(state, conditions)), next };
  }
}
