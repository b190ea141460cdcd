import { type IQueryHandler, QueryHandler } from '@nestjs/cqrs';
import { listSamples, loadRejections } from '../../../projections/stats/list.js';
import { selectSamples } from '../../../projections/stats/queries.js';
import type { Page, Sample, SamplesQuery } from '../../contract/index.js';
import { Database } from '../../database/database.js';
import { Clock } from '../../runtime/clock.js';
import { ListQuery } from '../queries/list.queries.js';
import { WaitingReasons } from '../queries/waiting-reasons.js';
import { resolvePeriod } from './period.js';

export class ListSamples extends ListQuery<SamplesQuery, Page<Sample>> {}

@QueryHandler(ListSamples)
export class ListSamplesHandler implements IQueryHandler<ListSamples> {
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly waitingReasons: WaitingReasons,
  ) {}

  async execute({ scope, filters }: ListSamples): Promise<Page<Sample>> {
    const { searches } = this.database;
    const selection = await selectSamples(searches, filters, resolvePeriod(filters, this.clock.now()), scope);
    const { items, next } = await listSamples(searches, selection, filters);
    const shown = await this.waitingReasons.show(items.flatMap(({ deployment }) => deployment ?? []));
    const deployments = new Map(shown.map((deployment) => [deployment.id, deployment]));
    const rejections = await loadRejections(searches, items);
    return {
      items: items.map(({ seq, deployment, ...sample }) => ({
        ...sample,
        deployment: deployment && deployments.get(deployment.id)!,
        rejection: rejections.get(seq) ?? null,
      })),
      next,
    };
  }
}
