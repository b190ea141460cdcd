import { invalid } from '../http/refusal.js';

/** A caller who means "now" may have a clock that runs a little ahead. */
const CLOCK_SKEW_MS = 5000;

export function pastInstant(field: string, time: string, now: number): number {
  if (Date.parse(time) > now + CLOCK_SKEW_MS) throw invalid(field, 'must not be in the future');
  return Math.min(Date.parse(time), now);
}
