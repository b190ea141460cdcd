import type { ClockHistory } from '../../../projections/audit/clock-history.js';
import { invalid } from '../http/refusal.js';

/** A caller who means "now" may have a clock that runs a little ahead. */
const CLOCK_SKEW_MS = 5000;

export function pastInstant(field: string, text: string, now: number, clocks: ClockHistory): number {
  const [time, latest] = [Date.parse(text), now + CLOCK_SKEW_MS];
  const past = time <= latest ? time : clocks.shownEarlier(time, latest);
  if (past === undefined) throw invalid(field, 'must not be in the future');
  return Math.min(past, now);
}
