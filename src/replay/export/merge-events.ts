import { type EnvironmentEvent, matchesPattern, patternsOverlap, steadyTime } from '../../domain/index.js';
import type { FreezeEvent, IncidentEvent } from '../incident.js';

/* How the events of the control stream join those of a project in an export. */

/** Keeps what can touch the environments that `patterns` name. A freeze that is set anew for somewhere else counts as lifted. */
export function concerning(
  project: string,
  patterns: readonly string[],
  events: readonly FreezeEvent[],
): FreezeEvent[] {
  const touches = (where: { project: string; environment: string }): boolean =>
    matchesPattern(where.project, project) &&
    patterns.some((pattern) => patternsOverlap(pattern, where.environment));
  const names = new Set<string>();
  return events.flatMap((event): FreezeEvent[] => {
    if (event.type === 'RecoveryStarted') return [event];
    if (event.type === 'RecoveryPauseExtended' || event.type === 'RecoveryPauseEnded')
      return touches(event.data) ? [event] : [];
    const { name } = event.data;
    if (event.type !== 'FreezeSet' || !touches(event.data))
      return names.delete(name) ? [{ ...event, type: 'FreezeLifted', data: { name } }] : [];
    names.add(name);
    return [event];
  });
}

type Page = readonly { readonly event: EnvironmentEvent }[];

/** The two streams share only the clock. Within one millisecond, a freeze goes first. */
export async function* mergeByTime(
  pages: AsyncIterable<Page> | Iterable<Page>,
  freezeEvents: readonly FreezeEvent[],
): AsyncGenerator<IncidentEvent[]> {
  let next = 0;
  for await (const page of pages) {
    const events: IncidentEvent[] = [];
    for (const { event } of page) {
      for (let freeze; (freeze = freezeEvents[next]) && steadyTime(freeze) <= steadyTime(event); next++)
        events.push(freeze);
      events.push(event);
    }
    yield events;
  }
  yield freezeEvents.slice(next);
}
