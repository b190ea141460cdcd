import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import type { Freeze } from '../../contract/index.js';
import {
  isoTime,
  matchesPattern,
  patternsOverlap,
  projectStream,
  readEvent,
  steadyTime,
} from '../../domain/index.js';
import { freezesAfter } from '../../history/freezes.js';
import type { FreezeEvent, IncidentEvent } from '../../history/incident.js';
import { writeIncidentFile } from '../../history/input/incident-file.js';
import { Clock } from '../../runtime/clock.js';
import { EventStore } from '../../store/event-store.js';
import { Refusal } from '../http/refusal.js';
import { pastInstant } from './past-instant.js';
import { type Part, Past, type PastEvent } from './past.js';

/** The text of an incident file, in pieces. All that could refuse it has been done before the first. */
export class ExportIncident extends Query<AsyncIterable<string>> {
  constructor(
    readonly part: Part,
    readonly span: { since?: string; until?: string },
  ) {
    super();
  }
}

@QueryHandler(ExportIncident)
export class ExportIncidentHandler implements IQueryHandler<ExportIncident> {
  constructor(
    private readonly past: Past,
    private readonly store: EventStore,
    private readonly clock: Clock,
  ) {}

  async execute({ part, span }: ExportIncident): Promise<AsyncIterable<string>> {
    const { project } = part;
    const [first] = await this.store.readHistory(projectStream(project), 0, 1);
    if (!first) throw new Refusal('not_found', `Project ${project} has no history.`);
    const clocks = await this.past.clockHistory();
    const now = this.clock.now();
    const asked = {
      since: span.since ? pastInstant('since', span.since, now, clocks) : -Infinity,
      until: Math.min(span.until ? Date.parse(span.until) : Infinity, now + 1),
    };
    const { since, until: end } = clocks.covering(asked);
    // An export up to now takes every event to the last, whatever time that carries.
    const until = asked.until > now ? Infinity : end;
    const from = await this.past.revisionAt(project, since, clocks);
    const to = await this.past.revisionAt(project, until, clocks);

    const start = span.since ? since : Math.min(Date.parse(readEvent(first).at), end);
    const freezeEvents = concerning(part, await this.past.freezeEventsBefore(until, clocks));
    const earlier = span.since
      ? concerning(part, await this.past.freezeEventsBefore(since, clocks))
      : freezeEvents.filter((event) => steadyTime(event) < steadyTime(readEvent(first)));
    const later = freezeEvents.slice(earlier.length);
    const header = {
      project,
      since: isoTime(start),
      until: isoTime(end),
      freezes: earlier.reduce(freezesAfter, []),
      environments: this.past.environmentsAt(part, from),
    };
    return writeIncidentFile(header, merged(this.past.events(part, from, to), later));
  }
}

/** Keeps the freezes that can touch `part`. One that is set anew for somewhere else counts as lifted. */
function concerning({ project, environment, scope }: Part, events: readonly FreezeEvent[]): FreezeEvent[] {
  const environments = environment ? [environment] : (scope.environments ?? ['*']);
  const touches = (freeze: Pick<Freeze, 'project' | 'environment'>): boolean =>
    matchesPattern(freeze.project, project) &&
    environments.some((pattern) => patternsOverlap(pattern, freeze.environment));
  const names = new Set<string>();
  return events.flatMap((event): FreezeEvent[] => {
    const { name } = event.data;
    if (event.type !== 'FreezeSet' || !touches(event.data))
      return names.delete(name) ? [{ ...event, type: 'FreezeLifted', data: { name } }] : [];
    names.add(name);
    return [event];
  });
}

/** The two streams share only the clock. Within one millisecond, a freeze goes first. */
async function* merged(
  pages: AsyncIterable<PastEvent[]>,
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
