import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { listAuditWithRestrictions } from '../../../projections/audit/queries.js';
import { listDeployments } from '../../../projections/deployments/queries.js';
import { listEnvironments } from '../../../projections/environments/queries.js';
import { type ReadScope } from '../../../projections/scope.js';
import type {
  AuditItem,
  AuditQuery,
  Deployment,
  DeploymentsQuery,
  Environment,
  EnvironmentsQuery,
  Page,
} from '../../contract/index.js';
import { Database } from '../../database/database.js';
import { publicEnvironment } from '../../domain/index.js';
import { CurrentConditions } from '../conditions/current-conditions.js';
import { WaitingReasons } from './waiting-reasons.js';

/** A page of what a reader may see. */
export abstract class ListQuery<Filters, Answer> extends Query<Answer> {
  constructor(
    readonly scope: ReadScope,
    readonly filters: Filters,
  ) {
    super();
  }
}

export class ListDeployments extends ListQuery<DeploymentsQuery, Page<Deployment>> {}
export class ListAudit extends ListQuery<AuditQuery, Page<AuditItem>> {}
export class ListEnvironments extends ListQuery<EnvironmentsQuery, Page<Environment>> {}

@QueryHandler(ListDeployments)
export class ListDeploymentsHandler implements IQueryHandler<ListDeployments> {
  constructor(
    private readonly database: Database,
    private readonly waitingReasons: WaitingReasons,
  ) {}

  async execute({ scope, filters }: ListDeployments): Promise<Page<Deployment>> {
    const { items, next } = await listDeployments(this.database.searches, filters, scope);
    return { items: await this.waitingReasons.show(items), next };
  }
}

@QueryHandler(ListAudit)
export class ListAuditHandler implements IQueryHandler<ListAudit> {
  constructor(private readonly database: Database) {}

  execute({ scope, filters }: ListAudit): Promise<Page<AuditItem>> {
    return listAuditWithRestrictions(this.database.searches, filters, scope);
  }
}

@QueryHandler(ListEnvironments)
export class ListEnvironmentsHandler implements IQueryHandler<ListEnvironments> {
  constructor(
    private readonly database: Database,
    private readonly conditions: CurrentConditions,
  ) {}

  async execute({ scope, filters }: ListEnvironments): Promise<Page<Environment>> {
    await this.conditions.confirm();
    const conditions = this.conditions.get();
    const { items, next } = await listEnvironments(this.database.searches, filters, scope, conditions);
    return { items: items.map((state) => publicEnvironment(state, conditions)), next };
  }
}
