import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { ViewRunner } from '../../../projections/runner.js';
import { slugGenerations } from '../../../projections/slugs/queries.js';
import type { Erasure } from '../../contract/index.js';
import { Database } from '../../database/database.js';
import {
  endingWith,
  type ErasureAnswer,
  type EventOf,
  NOTHING_ENDED,
  publicDeployment,
  remainingAfter,
} from '../../domain/index.js';
import { Clock } from '../../runtime/clock.js';
import { untilAllCopiesAreNewer } from '../../runtime/fresh-copy.js';
import { EventStore } from '../../store/event-store.js';
import { assertInScope, managesTokens } from '../access/scope.js';
import { Control } from '../control/control.js';
import type { Caller } from '../http/call.js';
import { byDeadline } from '../http/deadline.js';
import { invalid, Refusal } from '../http/refusal.js';
import { Projects } from '../publishing/projects.js';
import { describe } from '../publishing/refusals.js';
import { Settings } from '../settings.js';
import { Eraser } from './eraser.js';

/** They must fit into the one event. */
const MOST_SLUGS = 4000;
/** Leaves time to say that the rest goes on in the background. */
const ANSWER_MS = 500;

export class EraseProject extends Command<Erasure> {
  constructor(
    readonly caller: Caller,
    readonly project: string,
    readonly reason: string,
  ) {
    super();
    assertInScope(caller.principal, project, '*');
  }
}

@CommandHandler(EraseProject)
export class EraseProjectHandler implements ICommandHandler<EraseProject> {
  constructor(
    private readonly projects: Projects,
    private readonly eraser: Eraser,
    private readonly views: ViewRunner,
    private readonly database: Database,
    private readonly store: EventStore,
    private readonly control: Control,
    private readonly clock: Clock,
    private readonly settings: Settings,
  ) {}

  async execute({ caller, project, reason }: EraseProject): Promise<Erasure> {
    await this.views.catchUp();
    const slugs = await slugGenerations(this.database, project, MOST_SLUGS + 1);
    if (Object.keys(slugs).length > MOST_SLUGS)
      throw invalid('project', `has more than ${MOST_SLUGS} slugs. Release some of them first`);
    await this.control.confirm();
    const ending = endingWith(this.control.state, project, this.clock.now());
    const answer = await this.projects.erase(caller, project, { reason, slugs, ended: ending });
    if (answer.kind !== 'erased') throw refusalFor(project, answer);

    const { at, principal, data } = answer.erasure;
    // The erasure stands whatever happens here. The eraser's loop tries again, and logs a failure.
    const finished = await byDeadline(this.finish(answer.erasure), caller.deadline - ANSWER_MS).then(
      () => true,
      () => false,
    );
    const { ended = NOTHING_ENDED } = data;
    const { tokens, ...remaining } = remainingAfter(this.control.state, project, ended, this.clock.now());
    return {
      project,
      at,
      by: principal,
      reason: data.reason,
      events: data.events,
      slugs: Object.keys(data.slugs),
      ended: { tokens: ended.tokens.length, freezes: ended.freezes.length, policies: ended.policies.length },
      remaining: managesTokens(caller.principal) ? { tokens, ...remaining } : remaining,
      finished,
      needsScavenge: this.store.needsScavenge,
    };
  }

  private async finish({ project, data }: EventOf<'ProjectErased'>): Promise<void> {
    await this.eraser.finish({ project, data });
    // The caller may give the name to someone else at once, so no replica may still take an old token.
    if (this.settings.databaseUrl && Object.values(data.ended ?? {}).some(({ length }) => length > 0))
      await untilAllCopiesAreNewer();
    await this.control.confirm();
  }
}

function refusalFor(project: string, answer: Exclude<ErasureAnswer, { kind: 'erased' }>): Refusal {
  const refused = `${project} was not erased`;
  switch (answer.kind) {
    case 'unknown':
      return new Refusal('not_found', `There is no project ${project}.`);
    case 'active': {
      const deployment = publicDeployment(answer.deployment);
      return new Refusal(
        'publish_in_progress',
        `${refused}: ${describe(deployment)} is ${deployment.status} in ${deployment.environment}. Wait for it to end, or cancel it.`,
        { deploymentId: deployment.id, deployment },
      );
    }
    case 'held':
      return new Refusal(
        'environment_frozen',
        `${refused}: a policy keeps ${answer.environment} on hold for deployment ${answer.deploymentId}, with any locks that it had. Force-release it first.`,
        { deploymentId: answer.deploymentId },
      );
    case 'paused':
      return new Refusal(
        'environment_frozen',
        `${refused}: a recovery has paused ${answer.environment}, where a forgotten deploy may be running. Wait for the pause to end, or end it.`,
      );
  }
}
