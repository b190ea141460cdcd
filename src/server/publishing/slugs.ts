import { Injectable } from '@nestjs/common';
import {
  emptySlug,
  evolveSlug,
  type Occasion,
  releaseSlug,
  reserveSlug,
  type SlugDecision,
  type SlugEvent,
  type SlugState,
  slugStream,
} from '../../domain/index.js';
import { Clock } from '../../runtime/clock.js';
import type { Caller } from '../http/endpoint.js';
import type { StreamKind } from '../streams/stream-kind.js';
import type { StreamWriter } from '../streams/stream-writer.js';
import { Writers } from '../streams/writers.js';
import type { FinalAnswer } from './projects.js';

const slugKind: StreamKind<SlugState, SlugEvent> = {
  stream: slugStream,
  empty: emptySlug,
  evolve: evolveSlug,
  bytes: () => 500,
  toSnapshot: (state) => state,
  fromSnapshot: (snapshot) => snapshot as SlugState,
};

/** The slugs' own streams, which decide who owns each. */
@Injectable()
export class Slugs {
  private readonly writer: StreamWriter<SlugState, SlugEvent>;

  constructor(
    writers: Writers,
    private readonly clock: Clock,
  ) {
    this.writer = writers.create({ kind: slugKind, cacheBytes: 16 * 1024 * 1024 });
  }

  /**
   * Reserves `slug` for `project` and runs `use` with the reservation's generation, or with none if another project
   * owns it. If the project turns out to have given that reservation up, its release is finished and all starts over.
   */
  async withReservation(
    caller: Caller,
    project: string,
    slug: string,
    use: (generation: number | undefined) => Promise<FinalAnswer>,
  ): Promise<FinalAnswer> {
    for (;;) {
      const { owner, generation } = await this.decide(caller, slug, (state, occasion) =>
        reserveSlug(state, project, occasion),
      );
      const answer = await use(owner === project ? generation : undefined);
      if (answer.kind !== 'slugRetired') return answer;
      await this.release(caller, slug, generation);
    }
  }

  read(caller: Caller, slug: string): Promise<SlugState> {
    return this.decide(caller, slug, (state) => ({ events: [], state, answer: state }));
  }

  release(caller: Caller, slug: string, generation: number): Promise<SlugState> {
    return this.decide(caller, slug, (state, occasion) => releaseSlug(state, generation, occasion));
  }

  private decide(
    { deadline, requestId, principal }: Caller,
    slug: string,
    rule: (state: SlugState, occasion: Occasion) => SlugDecision,
  ): Promise<SlugState> {
    return this.writer.execute(slug, deadline, (state) =>
      rule(state, {
        now: this.clock.now(),
        clockShiftMs: this.clock.shiftMs(),
        requestId,
        principal: principal.name,
      }),
    );
  }
}
