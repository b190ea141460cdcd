import { type Answer, type Command, type Context, type DeploymentCommand, refused } from './commands.js';
import { Deliberation, type ProjectDecision, recalled, recallOr } from './deliberation.js';
import type { DeploymentState } from './deployment.js';
import { complete, heartbeat, start } from './hold-claim.js';
import { cancel, forceRelease } from './intervene.js';
import { findDeployment, type ProjectState } from './project.js';
import { publish } from './publish.js';
import { decideSlugUse } from './slugs.js';

/** Every rule of a project: from its state, a command and the time, the events to append and the answer. */
export function decide(project: ProjectState, command: Command, context: Context): ProjectDecision {
  switch (command.type) {
    case 'publish':
    case 'rollback': {
      const deliberation = new Deliberation(project, command.environment, context);
      return deliberation.conclude(publish(deliberation, command));
    }
    case 'advance':
      return advance(project, command.environment, context);
    case 'checkSlug':
    case 'retireSlug':
      return decideSlugUse(project, command, context);
    default: {
      const { deploymentId } = command;
      const deployment = findDeployment(project, deploymentId) ?? recalled(context, deploymentId);
      if (!deployment)
        return {
          events: [],
          state: project,
          answer: recallOr(context, { id: deploymentId }, refused('not_found')),
        };
      const deliberation = new Deliberation(project, deployment.environment, context);
      return deliberation.conclude(decideFor(deployment, deliberation, command));
    }
  }
}

/** All that time causes in one environment: expiry, run limits, the end of a debounce, the next waiter's turn. */
export function advance(project: ProjectState, environment: string, context: Context): ProjectDecision {
  const deliberation = new Deliberation(project, environment, context);
  deliberation.advance();
  return deliberation.conclude({ kind: 'done' });
}

function decideFor(
  deployment: DeploymentState,
  deliberation: Deliberation,
  command: DeploymentCommand,
): Answer {
  switch (command.type) {
    case 'start':
      return start(deliberation, command);
    case 'heartbeat':
      return heartbeat(deliberation, command, deployment);
    case 'complete':
      return complete(deliberation, command, deployment);
    case 'cancel':
      return cancel(deliberation, command, deployment);
    case 'forceRelease':
      return forceRelease(deliberation, command, deployment);
  }
}
