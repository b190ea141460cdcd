import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { isoTime, steadyTime } from '../../domain/index.js';
import { writeIncidentFile } from '../../replay/export/incident-file.js';
import { mergeByTime } from '../../replay/export/merge-events.js';
import { NO_RESTRICTIONS, restrictionsAfter } from '../../replay/freezes.js';
import { FREEZE_LAG_MS, type RestrictionEvent } from '../../replay/incident.js';
import { Clock } from '../../runtime/clock.js';
import { Refusal } from '../http/refusal.js';
import { HistoryReader, type Part } from './history-reader.js';
import { pastInstant } from './past-instant.js';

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
    private readonly history: HistoryReader,
    private readonly clock: Clock,
  ) {}

  async execute({ part, span }: ExportIncident): Promise<AsyncIterable<string>> {
    const { project } = part;
    const { revision, erasedFence } = await this.history.start(project);
    const first = await this.history.eventAt(project, revision);
    if (!first) throw new Refusal('not_found', `Project ${project} has no history.`);
    const clocks = await this.history.clockHistory();
    const now = this.clock.now();
    const asked = {
      since: span.since ? pastInstant('since', span.since, now, clocks) : -Infinity,
      until: Math.min(span.until ? Date.parse(span.until) : Infinity, now + 1),
    };
    const { since, until: end } = clocks.covering(asked);
    // An export up to now takes every event to the last, whatever time that carries.
    const until = asked.until > now ? Infinity : end;
    const from = await this.history.revisionAt(project, since, clocks);
    const to = await this.history.revisionAt(project, until, clocks);

    const start = span.since ? since : Math.min(Date.parse(first.at), end);
    const changes = this.history.restrictionEventsBefore(part, until, clocks);
    // The last changes before the start stay events, since the first decisions may not have seen them.
    const isEarlier = ({ event, trueTime }: { event: RestrictionEvent; trueTime: number }): boolean =>
      span.since ? trueTime < since - FREEZE_LAG_MS : steadyTime(event) < steadyTime(first) - FREEZE_LAG_MS;
    let restrictions = NO_RESTRICTIONS;
    let next = await changes.next();
    for (; !next.done && isEarlier(next.value); next = await changes.next())
      restrictions = restrictionsAfter(restrictions, next.value.event);
    async function* later(): AsyncGenerator<RestrictionEvent> {
      for (; !next.done; next = await changes.next()) yield next.value.event;
    }
    const header = {
      project,
      since: isoTime(start),
      until: isoTime(end),
      ...restrictions,
      erasedFence,
      environments: this.history.environmentsAt(part, from),
    };
    return writeIncidentFile(header, mergeByTime(this.history.events(part, from, to), later()));
  }
}
