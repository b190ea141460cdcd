import type { Conditions } from './conditions.js';
import type { Decision } from './decider.js';
import type { DeploymentState } from './deployment.js';
import { activeIn } from './environment.js';
import { type CommandContext, createEvent, type EventOf, type ProjectEvent } from './events.js';
import { evolve, type ProjectState } from './project.js';
import { type Ended, endsMoreThan } from './project-access.js';
import { recoveryPause } from './recovery.js';
import { isRetired } from './slugs.js';

export interface Erase {
  readonly reason: string;
  /** The slugs that the project owns, each with its generation. */
  readonly slugs: Readonly<Record<string, number>>;
  readonly ended: Ended;
}

export type ErasureAnswer =
  | { readonly kind: 'erased'; readonly erasure: EventOf<'ProjectErased'> }
  | { readonly kind: 'unknown' }
  | { readonly kind: 'active'; readonly deployment: DeploymentState }
  | { readonly kind: 'held'; readonly environment: string; readonly deploymentId: string }
  | { readonly kind: 'paused'; readonly environment: string };

/** An erasure races with publishes on one revision, so a publish is either in its way or part of a new project. */
export function decideErasure(
  project: ProjectState,
  command: Erase,
  context: CommandContext & Conditions,
): Decision<ProjectState, ProjectEvent, ErasureAnswer> {
  const answer = obstacle(project, context) ?? nothingToErase(project, command);
  if (answer) return { events: [], state: project, answer };
  const lastFence = project.environments.reduce(
    (highest, { state }) => Math.max(highest, state.fence),
    project.erasure?.data.lastFence ?? 0,
  );
  const { reason, slugs, ended } = command;
  const data = { reason, events: project.revision + 1, lastFence, slugs, ended };
  const erasure = createEvent(context, 'ProjectErased', data, { project: project.name });
  return { events: [erasure], state: evolve(project, erasure), answer: { kind: 'erased', erasure } };
}

/** A policy's hold and a recovery's pause keep locks that other projects rely on, so a person must end them first. */
function obstacle(project: ProjectState, conditions: Conditions): ErasureAnswer | undefined {
  for (const [environment, { state }] of project.environments) {
    const [deployment] = activeIn(state);
    if (deployment) return { kind: 'active', deployment };
    const [hold] = state.policyHolds ?? [];
    if (hold) return { kind: 'held', environment, deploymentId: hold.deploymentId };
    if (recoveryPause(state, conditions)) return { kind: 'paused', environment };
  }
  return undefined;
}

/** A customer who never deployed can still have slugs and tokens. */
function nothingToErase(project: ProjectState, { slugs, ended }: Erase): ErasureAnswer | undefined {
  const { erasure, revision } = project;
  if (endsMoreThan(ended, erasure?.data.ended)) return undefined;
  if (Object.entries(slugs).some(([slug, generation]) => !isRetired(project, slug, generation)))
    return undefined;
  if (erasure?.data.events === revision) return { kind: 'erased', erasure };
  return revision < 0 ? { kind: 'unknown' } : undefined;
}
