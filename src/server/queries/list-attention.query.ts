import { type IQueryHandler, QueryHandler } from '@nestjs/cqrs';
import { loadDeployments } from '../../../projections/deployments/queries.js';
import { listAttention } from '../../../projections/environments/attention.js';
import type { AttentionItem, AttentionPage, AttentionQuery } from '../../contract/index.js';
import { Database } from '../../database/database.js';
import { attentionFor, publicDeployment, publicEnvironment } from '../../domain/index.js';
import { CurrentConditions } from '../conditions/current-conditions.js';
import { ListQuery } from './list.queries.js';

export class ListAttention extends ListQuery<AttentionQuery, AttentionPage> {}

@QueryHandler(ListAttention)
export class ListAttentionHandler implements IQueryHandler<ListAttention> {
  constructor(
    private readonly database: Database,
    private readonly conditions: CurrentConditions,
  ) {}

  async execute({ scope, filters }: ListAttention): Promise<AttentionPage> {
    await this.conditions.confirm();
    const conditions = this.conditions.get();
    const page = await listAttention(this.database.searches, filters, scope, conditions);
    const failures = page.items
      .map(attentionFor)
      .map((each) => (each && each.until > conditions.now ? each : null));
    const deployments = await loadDeployments(
      this.database.searches,
      failures.flatMap((each) => each?.id ?? []),
    );
    const byId = new Map(deployments.map((deployment) => [deployment.id, publicDeployment(deployment)]));

    const items = page.items.map((state, index): AttentionItem => {
      const failure = failures[index];
      const environment = publicEnvironment(state, conditions);
      return failure
        ? { reason: failure.reason, since: failure.at, deployment: byId.get(failure.id) ?? null, environment }
        : { reason: 'uncertain', since: conditions.recovery?.at ?? '', deployment: null, environment };
    });
    return { ...page, items };
  }
}
