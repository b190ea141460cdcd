import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { SlugAnswer } from '../../contract/index.js';
import { refused } from '../../domain/index.js';
import { assertInScope } from '../access/scope.js';
import type { Caller } from '../http/call.js';
import { Refusal } from '../http/refusal.js';
import { Projects } from './projects.js';
import { explainRefusal } from './refusals.js';
import { Slugs } from './slugs.js';

abstract class SlugCommand extends Command<SlugAnswer> {
  constructor(
    readonly caller: Caller,
    readonly project: string,
    readonly slug: string,
  ) {
    super();
    // A slug belongs to all of a project's environments.
    assertInScope(caller.principal, project, '*');
  }
}

export class ReserveSlug extends SlugCommand {}
export class ReleaseSlug extends SlugCommand {}

@CommandHandler(ReserveSlug)
export class ReserveSlugHandler implements ICommandHandler<ReserveSlug> {
  constructor(
    private readonly slugs: Slugs,
    private readonly projects: Projects,
  ) {}

  async execute({ caller, project, slug }: ReserveSlug): Promise<SlugAnswer> {
    const answer = await this.slugs.withReservation(caller, project, slug, async (generation) =>
      generation === undefined
        ? refused('slug_taken')
        : this.projects.decide(caller, project, { type: 'checkSlug', slug, generation }),
    );
    if (answer.kind === 'refused') throw explainRefusal(answer);
    return { slug, project, reserved: true };
  }
}

@CommandHandler(ReleaseSlug)
export class ReleaseSlugHandler implements ICommandHandler<ReleaseSlug> {
  constructor(private readonly slugs: Slugs) {}

  async execute({ caller, project, slug }: ReleaseSlug): Promise<SlugAnswer> {
    const { owner, generation } = await this.slugs.decide(caller, slug, { type: 'read' });
    if (owner !== project)
      throw new Refusal('not_found', `The project ${project} does not own the slug ${slug}.`);
    const answer = await this.slugs.release(caller, project, slug, generation);
    if (answer.kind === 'refused') throw explainRefusal(answer);
    return { slug, project, reserved: false };
  }
}
