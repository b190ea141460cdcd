import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { ViewRunner } from '../../../projections/runner.js';
import { slugGenerations } from '../../../projections/slugs/queries.js';
import type { Erasure } from '../../contract/index.js';
import { Database } from '../../database/database.js';
import { type ErasureAnswer, publicDeployment } from '../../domain/index.js';
import { EventStore } from '../../store/event-store.js';
import { assertInScope } from '../access/scope.js';
import type { Caller } from '../http/call.js';
import { byDeadline } from '../http/deadline.js';
import { invalid, Refusal } from '../http/refusal.js';
import { Projects } from '../publishing/projects.js';
import { describe } from '../publishing/refusals.js';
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
  ) {}

  async execute({ caller, project, reason }: EraseProject): Promise<Erasure> {
    await this.views.catchUp();
    const slugs = await slugGenerations(this.database, project, MOST_SLUGS + 1);
    if (Object.keys(slugs).length > MOST_SLUGS)
      throw invalid('project', `has more than ${MOST_SLUGS} slugs. Release some of them first`);
    const answer = await this.projects.erase(caller, project, { reason, slugs });
    if (answer.kind !== 'erased') throw refusalFor(project, answer);

    const { at, principal, data } = answer.erasure;
    // The erasure stands whatever happens here. The eraser's loop tries again, and logs a failure.
    const finished = await byDeadline(
      this.eraser.finish({ project, data }),
      caller.deadline - ANSWER_MS,
    ).then(
      () => true,
      () => false,
    );
    return {
      project,
      at,
      by: principal,
      reason: data.reason,
      events: data.events,
      slugs: Object.keys(data.slugs),
      finished,
      needsScavenge: this.store.needsScavenge,
    };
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
