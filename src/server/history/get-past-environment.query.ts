import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import type { EnvironmentRef } from '../../../projections/environments/queries.js';
import { EVERYWHERE } from '../../../projections/scope.js';
import type { Environment } from '../../contract/index.js';
import { emptyEnvironment, publicEnvironment } from '../../domain/index.js';
import { NO_RESTRICTIONS, restrictionsAfter } from '../../replay/freezes.js';
import { Clock } from '../../runtime/clock.js';
import { HistoryReader } from './history-reader.js';
import { pastInstant } from './past-instant.js';

/** An environment once all that happened up to and at `at` had happened. */
export class GetPastEnvironment extends Query<Environment> {
  constructor(
    readonly ref: EnvironmentRef,
    readonly at: string,
  ) {
    super();
  }
}

@QueryHandler(GetPastEnvironment)
export class GetPastEnvironmentHandler implements IQueryHandler<GetPastEnvironment> {
  constructor(
    private readonly history: HistoryReader,
    private readonly clock: Clock,
  ) {}

  async execute({ ref, at }: GetPastEnvironment): Promise<Environment> {
    const { project, environment } = ref;
    const clocks = await this.history.clockHistory();
    const then = pastInstant('at', at, this.clock.now(), clocks);
    const revision = await this.history.revisionAt(project, then + 1, clocks);
    const state = (await this.history.environmentAt(ref, revision)) ?? emptyEnvironment(project, environment);
    let restrictions = NO_RESTRICTIONS;
    for await (const { event } of this.history.freezeEventsBefore(
      { ...ref, scope: EVERYWHERE },
      then + 1,
      clocks,
    ))
      restrictions = restrictionsAfter(restrictions, event);
    return publicEnvironment(state, {
      now: then,
      resumedAt: 0,
      clockShiftMs: clocks.shiftAtTime(then),
      ...restrictions,
    });
  }
}
