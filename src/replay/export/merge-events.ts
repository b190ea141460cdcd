import { type EnvironmentEvent, steadyTime } from '../../domain/index.js';
import type { FreezeEvent, IncidentEvent } from '../incident.js';

type Page = readonly { readonly event: EnvironmentEvent }[];

/**
 * Joins the events of the control stream to those of a project. The two streams share only the clock. Within one
 * millisecond, a freeze goes first.
 */
export async function* mergeByTime(
  pages: AsyncIterable<Page> | Iterable<Page>,
  freezeEvents: AsyncIterator<FreezeEvent> | Iterator<FreezeEvent>,
): AsyncGenerator<IncidentEvent[]> {
  let freeze = await freezeEvents.next();
  for await (const page of pages) {
    const events: IncidentEvent[] = [];
    for (const { event } of page) {
      // Any number of them may lie between two events, so they are not gathered.
      for (
        ;
        !freeze.done && steadyTime(freeze.value) <= steadyTime(event);
        freeze = await freezeEvents.next()
      )
        yield [...events.splice(0), freeze.value];
      events.push(event);
    }
    yield events;
  }
  for (; !freeze.done; freeze = await freezeEvents.next()) yield [freeze.value];
}
