import { Injectable } from '@nestjs/common';
import type { ClockHistory } from '../../../projections/audit/clock-history.js';
import { readClockHistory } from '../../../projections/audit/clock-steps.js';
import { coveringEvents } from '../../../projections/audit/covering.js';
import { listAudit } from '../../../projections/audit/queries.js';
import { inPeriod, lastRevisionBefore } from '../../../projections/audit/time-order.js';
import { erasureOf } from '../../../projections/erasure.js';
import { readEvent } from '../../../projections/read-event.js';
import { ViewRunner } from '../../../projections/runner.js';
import { EVERYWHERE, nameFilters, type ReadScope } from '../../../projections/scope.js';
import { environmentsAtSegment } from '../../../projections/snapshots/queries.js';
import { SEGMENT_EVENTS } from '../../../projections/snapshots/view.js';
import { type AuditItem, type AuditQuery, type EnvironmentRef, LIMITS } from '../../contract/index.js';
import { Database } from '../../database/database.js';
import {
  type AnyEvent,
  covers,
  type EnvironmentEvent,
  type EnvironmentState,
  evolveEnvironment,
  isEnvironmentEvent,
  isoTime,
  projectStream,
} from '../../domain/index.js';
import { NO_RESTRICTIONS, restrictionsAfter } from '../../replay/freezes.js';
import type { RestrictionEvent, Restrictions } from '../../replay/incident.js';
import { footprint } from '../../runtime/footprint.js';
import { isPlaceholder } from '../../store/erased-events.js';
import { StoreUnavailableError } from '../../store/errors.js';
import { EventStore, type StoredEvent } from '../../store/event-store.js';

/** With the largest metadata, a page is about a megabyte of text. */
const EVENTS_PER_PAGE = 125;
const MOST_FOLDED_BYTES = 6 * 1024 * 1024;

/** One environment of a project, or all of them that the reader's scope allows. */
export interface Part {
  readonly project: string;
  readonly environment?: string;
  readonly scope: ReadScope;
}

export interface RevisionedEvent {
  readonly revision: number;
  readonly event: EnvironmentEvent;
}

/** Reads how things stood at an earlier time, at a cost that does not grow with the length of a project's stream. */
@Injectable()
export class HistoryReader {
  constructor(
    private readonly store: EventStore,
    private readonly database: Database,
    private readonly views: ViewRunner,
  ) {}

  async clockHistory(): Promise<ClockHistory> {
    await this.views.catchUp();
    return readClockHistory(this.database.searches);
  }

  /** Where a project's history begins: after its latest erasure, if it has had one. */
  async start(project: string): Promise<{ revision: number; erasedFence?: number }> {
    await this.views.catchUp();
    const erasure = await erasureOf(this.database.searches, project);
    return erasure
      ? { revision: erasure.data.events + 1, erasedFence: erasure.data.lastFence }
      : { revision: 0 };
  }

  async eventAt(project: string, revision: number): Promise<AnyEvent | undefined> {
    const [stored] = await this.store.readHistory(projectStream(project), revision, 1);
    return stored && readUnerased(stored);
  }

  /** How many of a project's events truly came before `time`. It never falls within the events of one decision. */
  async revisionAt(project: string, time: number, clocks: ClockHistory): Promise<number> {
    const misdated = clocks.misdatedNear({ since: time, until: time });
    // A binary search needs the stream's times to be in order around the one that it looks for.
    if (misdated.length > 0)
      return ((await lastRevisionBefore(this.database.searches, project, time, misdated)) ?? -1) + 1;
    const isBefore = async (revision: number): Promise<boolean> => {
      const event = await this.eventAt(project, revision);
      return event !== undefined && Date.parse(event.at) < time;
    };
    let low = (await this.start(project)).revision;
    // The search is repeated if an append lands at the very revision that it found.
    while (await isBefore(low)) {
      let high = ++low;
      for (let step = 1; await isBefore(high); step *= 8) [low, high] = [high + 1, high + step];
      while (low < high) {
        const middle = Math.floor((low + high) / 2);
        if (await isBefore(middle)) low = middle + 1;
        else high = middle;
      }
    }
    return low;
  }

  /** One environment as it was just before the event at `revision`, unless it had not been used. */
  async environmentAt(ref: EnvironmentRef, revision: number): Promise<EnvironmentState | undefined> {
    for await (const state of this.environmentsAt({ ...ref, scope: EVERYWHERE }, revision)) return state;
    return undefined;
  }

  /** The environments as they were just before the event at `revision`. Only a page of them is in memory at a time. */
  async *environmentsAt(part: Part, revision: number): AsyncGenerator<EnvironmentState> {
    if (revision === 0) return;
    await this.views.catchUp();
    const segment = Math.floor(revision / SEGMENT_EVENTS);
    for await (const known of environmentsAtSegment(this.database.searches, part, part.scope, segment)) {
      while (known.length > 0) {
        const states = await foldWithinBytes(known, this.events(part, segment * SEGMENT_EVENTS, revision));
        known.splice(0, states.length);
        // A snapshot can be that of an environment which was not used until later.
        yield* states.filter(
          (state) => state.fence > 0 || state.queue.length > 0 || state.counters.length > 0,
        );
      }
    }
  }

  /** Pages of the events from revision `from` up to, but without, `until`. */
  async *events(
    { project, environment, scope }: Part,
    from: number,
    until: number,
  ): AsyncGenerator<RevisionedEvent[]> {
    const start = await this.start(project);
    for (let next = Math.max(from, start.revision); next < until; next += EVENTS_PER_PAGE) {
      const page = await this.store.readHistory(
        projectStream(project),
        next,
        Math.min(EVENTS_PER_PAGE, until - next),
      );
      yield page.flatMap((stored) => {
        const event = readUnerased(stored);
        if (!isEnvironmentEvent(event) || event.environment !== (environment ?? event.environment)) return [];
        return covers(scope.environments, event.environment) ? { revision: stored.revision, event } : [];
      });
    }
  }

  /** In order, each change of a freeze, a policy or a recovery's pause that concerns `part` and truly came before `time`. */
  async *restrictionEventsBefore(
    part: Part,
    time: number,
    clocks: ClockHistory,
  ): AsyncGenerator<{ event: RestrictionEvent; trueTime: number }> {
    const { searches } = this.database;
    const period = time < Infinity && (await inPeriod(searches, 'at', { until: isoTime(time) }));
    for await (const page of coveringEvents(searches, nameFilters(part, part.scope), period)) {
      for (const { id, event } of page) {
        const trueTime = clocks.trueTime(id, Date.parse(event.at));
        if (trueTime < time)
          yield { event: { ...event, clockShiftMs: clocks.shiftAt(id) || undefined }, trueTime };
      }
    }
  }

  /** The freezes, policies and recovery that concerned an environment just before `time`. */
  async restrictionsAt(ref: EnvironmentRef, time: number, clocks: ClockHistory): Promise<Restrictions> {
    let restrictions = NO_RESTRICTIONS;
    for await (const { event } of this.restrictionEventsBefore({ ...ref, scope: EVERYWHERE }, time, clocks))
      restrictions = restrictionsAfter(restrictions, event);
    return restrictions;
  }

  /** Pages of the audit items of a query, oldest first. */
  async *audit(query: AuditQuery, scope: ReadScope = EVERYWHERE): AsyncGenerator<AuditItem[]> {
    for (let cursor: string | null | undefined = query.cursor; cursor !== null;) {
      const paged = { ...query, order: 'asc', limit: LIMITS.pageSize, cursor } as const;
      const page = await listAudit(this.database.searches, paged, scope);
      yield page.items;
      cursor = page.next;
    }
  }
}

function readUnerased(stored: StoredEvent): AnyEvent {
  if (isPlaceholder(stored)) throw new StoreUnavailableError('The project was erased during this request.');
  return readEvent(stored);
}

/** Applies the events to as many of the first environments as can take them within the bound, and at least to one. */
async function foldWithinBytes(
  environments: readonly EnvironmentState[],
  pages: AsyncIterable<RevisionedEvent[]>,
): Promise<EnvironmentState[]> {
  const folding = new Map(environments.map((state) => [state.name, { state, bytes: 0 }]));
  let bytes = 0;
  for await (const page of pages) {
    for (const { event, revision } of page) {
      const entry = folding.get(event.environment);
      if (!entry) continue;
      const added = footprint(event.data);
      entry.state = evolveEnvironment(entry.state, event, revision).environment;
      entry.bytes += added;
      bytes += added;
      while (bytes > MOST_FOLDED_BYTES && folding.size > 1) {
        const { name } = environments[folding.size - 1]!;
        bytes -= folding.get(name)!.bytes;
        folding.delete(name);
      }
    }
  }
  return [...folding.values()].map(({ state }) => state);
}
