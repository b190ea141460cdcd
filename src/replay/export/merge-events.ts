import { type EnvironmentEvent, steadyTime } from '../../domain/index.js';
import type { IncidentEvent, RestrictionEvent } from '../incident.js';

type Page = readonly { readonly event: EnvironmentEvent }[];

/**
 * Joins the events of the control stream to those of a project. The two streams share only the clock. Within one
 * millisecond, the control stream goes first.
 */
export async function* mergeByTime(
  pages: AsyncIterable<Page> | Iterable<Page>,
  changes: AsyncIterator<RestrictionEvent> | Iterator<RestrictionEvent>,
): AsyncGenerator<IncidentEvent[]> {
  let change = await changes.next();
  for await (const page of pages) {
    const events: IncidentEvent[] = [];
    for (const { event } of page) {
      // Any number of them may lie between two events, so they are not gathered.
      for (; !change.done && steadyTime(change.value) <= steadyTime(event); change = await changes.next())
        yield [...events.splice(0), change.value];
      events.push(event);
    }
    yield events;
  }
  for (; !change.done; change = await changes.next()) yield [change.value];
}
