import { type Answer, refused, type SlugCommand } from './commands.js';
import { activeIn } from './environment.js';
import type { ProjectEvent, SlugEvent } from './events.js';
import { type Decision, eventOn, type Occasion } from './occasion.js';
import { evolve, type ProjectState } from './project.js';

/*
 * A slug's owner is decided in the slug's stream and its use in the project's, and no append spans both. So a
 * release takes two steps: the project retires the reservation's generation, which races with publishes on one
 * revision, and only then is the slug freed. Whoever finds a retired reservation finishes the second step.
 */

export interface SlugState {
  readonly slug: string;
  readonly owner: string | null;
  /** Counts reservations from 1. */
  readonly generation: number;
}

export function emptySlug(slug: string): SlugState {
  return { slug, owner: null, generation: 0 };
}

export function evolveSlug({ slug }: SlugState, event: SlugEvent): SlugState {
  return {
    slug,
    owner: event.type === 'SlugReserved' ? event.project : null,
    generation: event.data.generation,
  };
}

export type SlugDecision = Decision<SlugState, SlugEvent, SlugState>;

function slugDecision(before: SlugState, events: SlugEvent[]): SlugDecision {
  const state = events.reduce(evolveSlug, before);
  return { events, state, answer: state };
}

/** Reserves the slug if it is free. The answer names its owner either way. */
export function reserveSlug(state: SlugState, project: string, occasion: Occasion): SlugDecision {
  const reservation = { slug: state.slug, generation: state.generation + 1 };
  return slugDecision(
    state,
    state.owner === null ? [eventOn(occasion, 'SlugReserved', project, reservation)] : [],
  );
}

/** Frees a reservation that its project has retired, unless that has been done. */
export function releaseSlug(state: SlugState, generation: number, occasion: Occasion): SlugDecision {
  if (state.owner === null || state.generation !== generation) return slugDecision(state, []);
  return slugDecision(state, [
    eventOn(occasion, 'SlugReleased', state.owner, { slug: state.slug, generation }),
  ]);
}

export function isRetired(project: ProjectState, slug: string, generation: number): boolean {
  return (project.retiredSlugs.get(slug) ?? 0) >= generation;
}

/** The project's side of a reservation. A slug is in use while a waiter, a holder or a live deployment has it. */
export function decideSlugUse(
  project: ProjectState,
  { type, slug, generation }: SlugCommand,
  occasion: Occasion,
): Decision<ProjectState, ProjectEvent, Answer> {
  const unchanged = { events: [], state: project };
  if (isRetired(project, slug, generation)) return { ...unchanged, answer: { kind: 'slugRetired' } };
  if (type === 'checkSlug') return { ...unchanged, answer: { kind: 'done' } };
  for (const { state: environment } of project.environments.values()) {
    const user = activeIn(environment).find((deployment) => deployment.slug === slug);
    if (user) return { ...unchanged, answer: refused('slug_in_use', user) };
    if (environment.live?.slug === slug)
      return { ...unchanged, answer: { ...refused('slug_in_use'), liveId: environment.live.id } };
  }
  const retired = eventOn(occasion, 'SlugRetired', project.name, { slug, generation });
  return { events: [retired], state: evolve(project, retired), answer: { kind: 'slugRetired' } };
}
