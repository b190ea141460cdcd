import type { Figures, Measure, WaitingFor } from '../../client/index.js';
import { duration } from '../../wording/index.js';
import { amount, FIGURES, percent, WAIT_NAMES, WAIT_REASONS } from '../../wording/stats.js';

export interface Series {
  readonly name: string;
  readonly measure: Measure;
  readonly colour: string;
  readonly value: (figures: Figures) => number | null;
}

export interface ChartSpec {
  readonly title: string;
  /** Bars are stacked. */
  readonly shape: 'bars' | 'lines';
  readonly unit: keyof typeof UNITS;
  readonly series: readonly Series[];
}

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const decades = (from: number, to: number): number[] =>
  Array.from({ length: to - from + 1 }, (_, index) =>
    [1, 2, 5].map((digit) => digit * 10 ** (from + index)),
  ).flat();
const times = (unit: number, factors: number[]): number[] => factors.map((factor) => factor * unit);

/** How each unit is written, and the distances between ticks that look round in it. */
export const UNITS = {
  count: { format: amount, steps: decades(0, 9) },
  rate: { format: percent, steps: decades(-3, 3) },
  time: {
    format: (ms: number): string => (ms === 0 ? '0' : duration(ms)),
    steps: [
      ...decades(0, 2),
      ...[SECOND, MINUTE].flatMap((unit) => times(unit, [1, 2, 5, 10, 15, 30])),
      ...times(HOUR, [1, 2, 4, 6, 12]),
      ...times(DAY, decades(0, 6)),
    ],
  },
};

const MOST_INTERVALS = 4;

/** Round values from 0 to just above `highest`. */
export function ticksUpTo(highest: number, unit: ChartSpec['unit']): number[] {
  const step = UNITS[unit].steps.find((each) => each * MOST_INTERVALS >= highest) ?? highest;
  return Array.from({ length: Math.max(1, Math.ceil(highest / step)) + 1 }, (_, index) => index * step);
}

const WAIT_COLOURS: Record<WaitingFor, string> = {
  turn: 'blue',
  debounce: 'grey',
  freeze: 'violet',
  approval: 'amber',
  lock: 'red',
  worker: 'green',
};

const timingSeries = (measure: Measure, field: 'duration' | 'timeToRestore'): Series[] => [
  { name: 'Median', measure, colour: 'blue', value: (figures) => figures[field].medianMs },
  { name: '95% within', measure, colour: 'grey', value: (figures) => figures[field].p95Ms },
];

export const CHARTS: readonly ChartSpec[] = [
  {
    title: 'Deploys each week',
    shape: 'bars',
    unit: 'count',
    series: [
      { name: 'Succeeded', measure: 'succeeded', colour: 'blue', value: ({ succeeded }) => succeeded },
      { name: 'Failed', measure: 'failed', colour: 'red', value: ({ failed }) => failed },
    ],
  },
  {
    title: 'Failure and rollback rate',
    shape: 'lines',
    unit: 'rate',
    series: [
      { name: 'Failure rate', measure: 'failed', colour: 'red', value: FIGURES.failures.value },
      { name: 'Rollback rate', measure: 'rollback', colour: 'violet', value: FIGURES.rollbacks.value },
    ],
  },
  {
    title: 'Time to restore',
    shape: 'lines',
    unit: 'time',
    series: timingSeries('restore', 'timeToRestore'),
  },
  { title: 'Duration', shape: 'lines', unit: 'time', series: timingSeries('succeeded', 'duration') },
  {
    title: 'Time waiting',
    shape: 'bars',
    unit: 'time',
    series: WAIT_REASONS.map((reason) => ({
      name: WAIT_NAMES[reason],
      measure: reason,
      colour: WAIT_COLOURS[reason],
      value: ({ waiting }) => waiting[reason].totalMs,
    })),
  },
  {
    title: 'Collisions prevented',
    shape: 'bars',
    unit: 'count',
    series: [
      {
        name: 'Made to wait',
        measure: 'queued',
        colour: 'blue',
        value: ({ collisions }) => collisions.queued,
      },
      {
        name: 'Rejected',
        measure: 'rejected',
        colour: 'amber',
        value: ({ collisions }) => collisions.rejected,
      },
    ],
  },
];
