import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { listSlugs } from '../../../projections/slugs/queries.js';
import type { Page, ReservedSlug, SlugsQuery } from '../../contract/index.js';
import { Database } from '../../database/database.js';

export class ListSlugs extends Query<Page<ReservedSlug>> {
  constructor(
    readonly project: string,
    readonly filters: SlugsQuery,
  ) {
    super();
  }
}

@QueryHandler(ListSlugs)
export class ListSlugsHandler implements IQueryHandler<ListSlugs> {
  constructor(private readonly database: Database) {}

  execute({ project, filters }: ListSlugs): Promise<Page<ReservedSlug>> {
    return listSlugs(this.database.searches, project, filters);
  }
}
