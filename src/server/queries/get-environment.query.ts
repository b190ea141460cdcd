import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { loadEnvironments } from '../../../projections/environments/queries.js';
import type { Environment, EnvironmentRef } from '../../contract/index.js';
import { Database } from '../../database/database.js';
import { emptyEnvironment, publicEnvironment } from '../../domain/index.js';
import { CurrentConditions } from '../conditions/current-conditions.js';

export class GetEnvironment extends Query<Environment> {
  constructor(readonly ref: EnvironmentRef) {
    super();
  }
}

@QueryHandler(GetEnvironment)
export class GetEnvironmentHandler implements IQueryHandler<GetEnvironment> {
  constructor(
    private readonly database: Database,
    private readonly conditions: CurrentConditions,
  ) {}

  async execute({ ref }: GetEnvironment): Promise<Environment> {
    await this.conditions.confirm();
    const [state = emptyEnvironment(ref.project, ref.environment)] = await loadEnvironments(
      this.database.searches,
      [ref],
    );
    return publicEnvironment(state, this.conditions.get());
  }
}
