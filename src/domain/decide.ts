import {
  type Answer,
  type Command,
  type DeploymentCommand,
  type ProjectContext,
  refused,
} from './commands.js';
import type { Decider } from './decider.js';
import { DecisionBuilder, type ProjectDecision, whenMissing } from './decision-builder.js';
import type { DeploymentState } from './deployment.js';
import type { ProjectEvent } from './events.js';
import { complete, heartbeat, start } from './hold-claim.js';
import { cancel, forceRelease } from './intervene.js';
import { decideSettleLocks } from './locks/claims.js';
import { review } from './policies/review.js';
import { emptyProject, evolve, findDeployment, type ProjectState } from './project.js';
import { publish } from './publish.js';
import { decideSlugUse } from './slugs.js';

export const projectDecider: Decider<ProjectState, Command, ProjectEvent, Answer, ProjectContext> = {
  initialState: emptyProject,
  evolve,
  decide,
};

/** Every rule of a project: from its state, a command and the time, the events to append and the answer. */
export function decide(project: ProjectState, command: Command, context: ProjectContext): ProjectDecision {
  if ('slug' in command) return decideSlugUse(project, command, context);
  if (command.type === 'settleLocks') return decideSettleLocks(project, command, context);
  if ('environment' in command) {
    const decision = new DecisionBuilder(project, command.environment, context);
    if (command.type !== 'advance') return decision.build(publish(decision, command));
    decision.advance();
    return decision.build({ kind: 'done' });
  }
  const id = command.deploymentId;
  const deployment = findDeployment(project, id) ?? context.findEnded({ id });
  if (!deployment)
    return { events: [], state: project, answer: whenMissing(deployment, { id }, refused('not_found')) };
  const decision = new DecisionBuilder(project, deployment.environment, context);
  return decision.build(decideFor(deployment, decision, command));
}

function decideFor(
  deployment: DeploymentState,
  decision: DecisionBuilder,
  command: DeploymentCommand,
): Answer {
  switch (command.type) {
    case 'start':
      return start(decision, command);
    case 'heartbeat':
      return heartbeat(decision, command, deployment);
    case 'complete':
      return complete(decision, command, deployment);
    case 'cancel':
      return cancel(decision, command, deployment);
    case 'forceRelease':
      return forceRelease(decision, command, deployment);
    case 'approve':
    case 'decline':
      return review(decision, command, deployment);
  }
}
