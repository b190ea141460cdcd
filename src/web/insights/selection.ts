import type { Measure, StatsQuery } from '../../client/index.js';
import { address, useParams } from '../ui/address.js';
import { TIME_ZONE } from '../ui/words.js';

export const PERIODS = {
  '7': 'Last 7 days',
  '30': 'Last 30 days',
  '90': 'Last 90 days',
  '365': 'Last 365 days',
};
const DEFAULT_DAYS = '90';

/** This month and the twelve before it, each as the API names it and as people do. */
export function recentMonths(now: number, timeZone: string): [month: string, label: string][] {
  const [month = 1, year = 0] = new Date(now)
    .toLocaleDateString('en', { timeZone, year: 'numeric', month: 'numeric' })
    .split('/')
    .map(Number);
  return Array.from({ length: 13 }, (_, back) => {
    const first = new Date(Date.UTC(year, month - 1 - back));
    const label = first.toLocaleDateString('en', { timeZone: 'UTC', year: 'numeric', month: 'long' });
    return [first.toISOString().slice(0, 7), label];
  });
}

/** What the address asks for. `since` and `until` take the place of `month`, and that of `days`. */
export interface Selection extends Pick<StatsQuery, 'project' | 'environment' | 'since' | 'until' | 'month'> {
  readonly days: string;
  readonly timeZone: string;
}

export function useSelection(): Selection {
  const { project, environment, since, until, month, days = '', timeZone = TIME_ZONE } = useParams();
  return {
    project,
    environment,
    since,
    until,
    month,
    timeZone,
    days: Object.hasOwn(PERIODS, days) ? days : DEFAULT_DAYS,
  };
}

/** The part of the figures that one number stands for. */
export type Part = Pick<StatsQuery, 'project' | 'environment'> & {
  readonly since: string;
  readonly until: string;
};

/** The list behind a number. Its period is fixed, so the list stays the one that was counted. */
export function samplesAddress(
  { project, environment, since, until }: Part,
  measures: readonly Measure[],
): string {
  return address('/insights/samples', { measure: measures.join(), project, environment, since, until });
}
