import { Injectable } from '@nestjs/common';
import {
  type Answer,
  type SlugCommand,
  slugDecider,
  type SlugEvent,
  type SlugState,
  slugStream,
} from '../../domain/index.js';
import { Clock } from '../../runtime/clock.js';
import { type Caller, commandContext } from '../http/call.js';
import type { StreamDefinition } from '../streams/stream-definition.js';
import type { StreamWriter } from '../streams/stream-writer.js';
import { Writers } from '../streams/writers.js';

const slugStreams: StreamDefinition<SlugState, SlugEvent> = {
  stream: slugStream,
  ...slugDecider,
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
    this.writer = writers.create({ definition: slugStreams, cacheBytes: 16 * 1024 * 1024 });
  }

  /**
   * Reserves `slug` for `project` and runs `use` with the reservation's generation, or with none if another project
   * owns it. If the project turns out to have given that reservation up, its release is finished and all starts over.
   */
  async withReservation(
    caller: Caller,
    project: string,
    slug: string,
    use: (generation: number | undefined) => Promise<Answer>,
  ): Promise<Answer> {
    for (;;) {
      const { owner, generation } = await this.decide(caller, slug, { type: 'reserve', project });
      const answer = await use(owner === project ? generation : undefined);
      if (answer.kind !== 'slugRetired') return answer;
      await this.decide(caller, slug, { type: 'release', generation });
    }
  }

  decide(caller: Caller, slug: string, command: SlugCommand): Promise<SlugState> {
    return this.writer.execute(slug, caller.deadline, (state) =>
      slugDecider.decide(state, command, commandContext(caller, this.clock)),
    );
  }
}
