import { Controller } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { Page, Sample, Stats } from '../../contract/index.js';
import { type Call } from '../http/call.js';
import { Endpoint } from '../http/endpoint.js';
import { Reads } from '../shares/reads.js';
import { GetStats } from './get-stats.query.js';
import { ListSamples } from './list-samples.query.js';

@Controller()
export class StatsController {
  constructor(
    private readonly queries: QueryBus,
    private readonly reads: Reads,
  ) {}

  @Endpoint('getStats')
  getStats(call: Call<'getStats'>): Promise<Stats> {
    return this.reads.list(call, call.query, (scope) =>
      this.queries.execute(new GetStats(scope, call.query)),
    );
  }

  @Endpoint('listSamples')
  listSamples(call: Call<'listSamples'>): Promise<Page<Sample>> {
    return this.reads.list(call, call.query, (scope) =>
      this.queries.execute(new ListSamples(scope, call.query)),
    );
  }
}
