import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import type { Environment, EnvironmentRef } from '../../contract/index.js';
import { emptyEnvironment, publicEnvironment } from '../../domain/index.js';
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
    const restrictions = await this.history.restrictionsAt(ref, then + 1, clocks);
    return publicEnvironment(state, {
      now: then,
      resumedAt: 0,
      clockShiftMs: clocks.shiftAtTime(then),
      ...restrictions,
    });
  }
}
