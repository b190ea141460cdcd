import { DateTime } from 'luxon';
import type { ActiveFreeze, Freeze, WeeklyWindow } from '../contract/index.js';
import type { Conditions } from './conditions.js';
import type { EnvironmentForRules } from './environment.js';
import { SYSTEM_PRINCIPAL } from './events.js';
import { requiredLocks } from './locks/required.js';
import { matchesPattern } from './patterns.js';
import { recoveryPause } from './recovery.js';
import { isoTime } from './time.js';

export interface Span {
  readonly from: number;
  readonly until: number;
}

const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'];

/** Days from Monday, then the time of day: as text, these sort in the order of the week. */
const inWeekOrder = (weekTime: string): string =>
  `${WEEKDAYS.indexOf(weekTime.slice(0, 3))}:${weekTime.slice(4)}`;

/** The instants of a wall-clock time in the week of `monday`: two in the hour that the clocks repeat. */
function instants(monday: DateTime, weekTime: string, timeZone: string): number[] {
  const [days, hour, minute] = inWeekOrder(weekTime).split(':').map(Number);
  const { year, month, day } = monday.plus({ days });
  const local = DateTime.fromObject({ year, month, day, hour, minute }, { zone: timeZone });
  return local.getPossibleOffsets().map((instant) => instant.toMillis());
}

function findWeeklySpan({ from, until, timeZone }: WeeklyWindow, now: number): Span {
  // Days are counted in UTC, where each has 24 hours, and only then placed in the zone.
  const today = DateTime.fromMillis(now, { zone: timeZone }).setZone('utc', { keepLocalTime: true });
  // A zone that one Node accepted can be unknown to another. Not knowing when the window is, it stays shut.
  if (!today.isValid) return { from: -Infinity, until: Infinity };
  const weeksSpanned = inWeekOrder(until) < inWeekOrder(from) ? 1 : 0;
  for (let monday = today.startOf('week').minus({ weeks: 1 }); ; monday = monday.plus({ weeks: 1 })) {
    const end = Math.max(...instants(monday.plus({ weeks: weeksSpanned }), until, timeZone));
    if (end > now) return { from: Math.min(...instants(monday, from, timeZone)), until: end };
  }
}

// Working out a week's span takes about 160 µs, more than all the rest of a command, and the answer holds for days.
const weeklySpans = new WeakMap<WeeklyWindow, { readonly foundAt: number; readonly span: Span }>();

/** The span of a freeze that is in force or comes next. A one-off freeze has only one, which may be past. */
export function spanOf(freeze: Freeze, now: number): Span {
  const { weekly, from, until } = freeze;
  if (!weekly)
    return { from: from ? Date.parse(from) : -Infinity, until: until ? Date.parse(until) : Infinity };
  const known = weeklySpans.get(weekly);
  if (known && known.foundAt <= now && now < known.span.until) return known.span;
  const span = findWeeklySpan(weekly, now);
  weeklySpans.set(weekly, { foundAt: now, span });
  return span;
}

export function isInForce(freeze: Freeze, now: number): boolean {
  const { from, until } = spanOf(freeze, now);
  return from <= now && now < until;
}

/** To release a hold that keeps locks lets other projects go on, so any repair must come first. */
function reasonForHold(
  id: string,
  { project, name, failureHolds, policyHolds }: EnvironmentForRules,
  conditions: Conditions,
): string {
  const ending = `Deployment ${id} ${failureHolds?.includes(id) ? 'did not succeed' : 'was abandoned'}`;
  const kind = policyHolds?.find(({ deploymentId }) => deploymentId === id)?.kind;
  const locks = Object.keys((kind && requiredLocks(conditions, { project, environment: name, kind })) ?? {});
  if (locks.length === 0) return `${ending}. Check the target, then force-release it.`;
  return (
    `${ending}, and keeps the lock${locks.length > 1 ? 's' : ''} ${locks.join(', ')}. ` +
    "Check the target, run any repair here with an admin's override, and only then force-release it."
  );
}

/** What keeps an environment frozen now, in this order: a recovery's pause, holds, then the longest-lasting freeze. */
export function activeFreezes(environment: EnvironmentForRules, conditions: Conditions): ActiveFreeze[] {
  const { freezes, now } = conditions;
  const holds = environment.holds.map((deploymentId) => ({
    name: `hold:${deploymentId}`,
    reason: reasonForHold(deploymentId, environment, conditions),
    by: SYSTEM_PRINCIPAL,
    until: null,
    deploymentId,
  }));
  const pause = recoveryPause(environment, conditions);
  const named = freezes
    .filter(
      (freeze) =>
        matchesPattern(freeze.project, environment.project) &&
        matchesPattern(freeze.environment, environment.name) &&
        isInForce(freeze, now),
    )
    .map((freeze) => ({ freeze, until: spanOf(freeze, now).until }))
    .sort((left, right) => right.until - left.until || 0)
    .map(({ freeze: { name, reason, by, allowRollbacks }, until }) => ({
      name,
      reason,
      by,
      until: until === Infinity ? null : isoTime(until),
      deploymentId: null,
      ...(allowRollbacks && { allowRollbacks }),
    }));
  return [...(pause ? [pause] : []), ...holds, ...named];
}
