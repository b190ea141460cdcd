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
import { systemCaller } from '../http/system-caller.js';
import type { StreamDefinition } from '../streams/stream-definition.js';
import type { StreamWriter } from '../streams/stream-writer.js';
import { Writers } from '../streams/writers.js';
import { ProjectLostError, Projects } from './projects.js';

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
    private readonly projects: Projects,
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
      const { owner, generation, isNew } = await this.decide(caller, slug, { type: 'reserve', project });
      const answer = await use(owner === project ? generation : undefined).catch(async (error: unknown) => {
        if (isNew && error instanceof ProjectLostError)
          await this.release(systemCaller(caller.deadline), project, slug, generation);
        throw error;
      });
      if (answer.kind !== 'slugRetired') return answer;
      await this.decide(caller, slug, { type: 'release', generation });
    }
  }

  /** Frees a reservation of `project`, unless the answer is that the slug is in use. */
  async release(caller: Caller, project: string, slug: string, generation: number): Promise<Answer> {
    const answer = await this.projects.decide(caller, project, { type: 'retireSlug', slug, generation });
    if (answer.kind !== 'refused') await this.decide(caller, slug, { type: 'release', generation });
    return answer;
  }

  /** Gives the slug's state, which `isNew` if this command changed it. */
  decide(caller: Caller, slug: string, command: SlugCommand): Promise<SlugState & { isNew: boolean }> {
    return this.writer.execute(slug, caller.deadline, (state) => {
      const decision = slugDecider.decide(state, command, commandContext(caller, this.clock));
      return { ...decision, answer: { ...decision.answer, isNew: decision.events.length > 0 } };
    });
  }
}
