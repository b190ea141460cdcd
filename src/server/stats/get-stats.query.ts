import { type IQueryHandler, QueryHandler } from '@nestjs/cqrs';
import { DEFAULT_PAGE_SIZE } from '../../../projections/select.js';
import { busiest, selectSamples, summarize, type Summary } from '../../../projections/stats/queries.js';
import { groupBy } from '../../collections/group-by.js';
import {
  type Figures,
  type Measure,
  type Stats,
  type StatsQuery,
  type Timing,
  WaitingFor,
} from '../../contract/index.js';
import { Database } from '../../database/database.js';
import { Clock } from '../../runtime/clock.js';
import { ListQuery } from '../queries/list.queries.js';
import { daysIn, monthOf, type Period, resolvePeriod, weeksOf } from './period.js';

/** No name is empty. */
const TOTAL = '';

export class GetStats extends ListQuery<StatsQuery, Stats> {}

@QueryHandler(GetStats)
export class GetStatsHandler implements IQueryHandler<GetStats> {
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {}

  async execute({ scope, filters }: GetStats): Promise<Stats> {
    const { month, by = 'week', timeZone = 'UTC', limit = DEFAULT_PAGE_SIZE } = filters;
    const { searches } = this.database;
    const now = this.clock.now();
    const period = resolvePeriod(month ? monthOf(month, timeZone, now) : filters, now);
    const selection = await selectSamples(searches, filters, period, scope);

    const found = by === 'week' ? [] : await busiest(searches, selection, by, limit + 1);
    const names = found.slice(0, limit);
    const groups = by === 'week' ? weeksOf(period, timeZone) : names.map((name) => ({ name, ...period }));
    const grouping = by === 'week' ? { starts: groups.map(({ since }) => since) } : { column: by, names };
    const summaries = groupBy(await summarize(searches, selection, grouping), ({ group }) => group ?? TOTAL);
    return {
      by,
      timeZone,
      total: figuresOf(summaries.get(TOTAL), period, timeZone),
      groups: groups.map((group) => ({
        name: group.name,
        ...figuresOf(summaries.get(by === 'week' ? group.since : group.name), group, timeZone),
      })),
      hasMore: found.length > limit,
    };
  }
}

function figuresOf(summaries: readonly Summary[] = [], period: Period, timeZone: string): Figures {
  const timing = (wanted: Measure): Timing => {
    const found = summaries.find(({ measure }) => measure === wanted);
    const { count = 0, totalMs = 0, medianMs = null, p95Ms = null } = found ?? {};
    return { count, totalMs, medianMs, p95Ms };
  };
  const count = (measure: Measure): number => timing(measure).count;
  const deploys = count('succeeded') + count('failed');
  const rate = (measure: Measure): number | null => (deploys === 0 ? null : count(measure) / deploys);
  return {
    since: period.since,
    until: period.until,
    succeeded: count('succeeded'),
    failed: count('failed'),
    rollbacks: count('rollback'),
    deploysPerDay: count('succeeded') / daysIn(period, timeZone),
    failureRate: rate('failed'),
    rollbackRate: rate('rollback'),
    duration: timing('succeeded'),
    timeToRestore: timing('restore'),
    waiting: Object.fromEntries(
      WaitingFor.options.map((reason) => [reason, timing(reason)]),
    ) as Figures['waiting'],
    collisions: { rejected: count('rejected'), queued: count('queued') },
  };
}
