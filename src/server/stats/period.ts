import { DateTime } from 'luxon';
import { LIMITS } from '../../contract/index.js';
import { isoTime } from '../../domain/index.js';
import { Refusal } from '../http/refusal.js';

const DAY_MS = 86_400_000;
const DEFAULT_DAYS = 30;

export interface Period {
  readonly since: string;
  readonly until: string;
}

/** A period never reaches into the future, which would lower the frequency of deploys. */
export function resolvePeriod(asked: Partial<Period>, now: number): Period {
  // The end is exclusive, and what happened in this very millisecond counts.
  const until = Math.min(asked.until ? Date.parse(asked.until) : Infinity, now + 1);
  const since = asked.since ? Date.parse(asked.since) : until - DEFAULT_DAYS * DAY_MS;
  if (since >= until)
    throw new Refusal('invalid_request', '"since" must be in the past, and before "until".');
  if (until - since > LIMITS.statsDays * DAY_MS)
    throw new Refusal(
      'invalid_request',
      `"since" and "until" must be at most ${LIMITS.statsDays} days apart.`,
    );
  return { since: isoTime(since), until: isoTime(until) };
}

/** A calendar month such as `2027-01`, or `last` for the one before this. */
export function monthOf(month: string, zone: string, now: number): Period {
  const day =
    month === 'last'
      ? DateTime.fromMillis(now, { zone }).minus({ months: 1 })
      : DateTime.fromISO(month, { zone });
  const start = day.startOf('month');
  if (start.toMillis() > now) throw new Refusal('invalid_request', `The month ${month} has not begun.`);
  return { since: isoTime(start.toMillis()), until: isoTime(day.endOf('month').toMillis() + 1) };
}

/** The weeks that a period touches, each cut to the period and named by the date of its Monday. */
export function weeksOf({ since, until }: Period, zone: string): (Period & { name: string })[] {
  const weeks = [];
  let monday = DateTime.fromISO(since, { zone }).startOf('week');
  for (let start = since; start < until;) {
    // Where the clocks skip midnight, a Monday begins at 01:00. The next one does not.
    const next = monday.plus({ weeks: 1 }).startOf('week');
    const end = isoTime(Math.min(next.toMillis(), Date.parse(until)));
    weeks.push({ name: monday.toISODate()!, since: start, until: end });
    [monday, start] = [next, end];
  }
  return weeks;
}

/** In days of the calendar, so that a week in which the clocks change still has seven. */
export function daysIn({ since, until }: Period, zone: string): number {
  return DateTime.fromISO(until, { zone }).diff(DateTime.fromISO(since, { zone }), 'days').days;
}
