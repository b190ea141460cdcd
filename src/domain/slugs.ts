import { type Answer, refused, type SlugUse } from './commands.js';
import type { Decider, Decision } from './decider.js';
import { activeIn } from './environment.js';
import { type CommandContext, createEvent, type ProjectEvent, type SlugEvent } from './events.js';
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

export type SlugCommand =
  /** Reserves the slug if it is free. */
  | { readonly type: 'reserve'; readonly project: string }
  /** Frees a reservation that its project has retired, unless that has been done. */
  | { readonly type: 'release'; readonly generation: number }
  | { readonly type: 'read' };

function evolveSlug({ slug }: SlugState, { type, project, data }: SlugEvent): SlugState {
  return { slug, owner: type === 'SlugReserved' ? project : null, generation: data.generation };
}

/** Every command is answered with the slug's state after it, which names the owner. */
export const slugDecider: Decider<SlugState, SlugCommand, SlugEvent, SlugState> = {
  initialState: (slug) => ({ slug, owner: null, generation: 0 }),
  evolve: evolveSlug,
  decide(before, command, context) {
    const { slug, owner, generation } = before;
    const events: SlugEvent[] = [];
    if (command.type === 'reserve' && owner === null)
      events.push(
        createEvent(
          context,
          'SlugReserved',
          { slug, generation: generation + 1 },
          { project: command.project },
        ),
      );
    if (command.type === 'release' && owner !== null && generation === command.generation)
      events.push(createEvent(context, 'SlugReleased', { slug, generation }, { project: owner }));
    const state = events.reduce(evolveSlug, before);
    return { events, state, answer: state };
  },
};

export function isRetired(project: ProjectState, slug: string, generation: number): boolean {
  return (project.retiredSlugs.get(slug) ?? 0) >= generation;
}

/** The project's side of a reservation. A slug is in use while a waiter, a holder or a live deployment has it. */
export function decideSlugUse(
  project: ProjectState,
  { type, slug, generation }: SlugUse,
  context: CommandContext,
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
  const retired = createEvent(context, 'SlugRetired', { slug, generation }, { project: project.name });
  return { events: [retired], state: evolve(project, retired), answer: { kind: 'slugRetired' } };
}
