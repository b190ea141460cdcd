import type { Figures, Measure, Sample, WaitingFor } from '../contract/index.js';
import { count, duration } from './quantities.js';
import { attributionOf, who } from './who.js';

export const WAIT_NAMES: Record<WaitingFor, string> = {
  turn: 'Turn',
  debounce: 'Debounce',
  freeze: 'Freeze',
  approval: 'Approval',
  lock: 'Lock',
  worker: 'Worker',
};
export const WAIT_REASONS = Object.keys(WAIT_NAMES) as WaitingFor[];

/** What one sample says of its deployment or request. */
export const MEASURE_NAMES: Record<Measure, string> = {
  succeeded: 'Succeeded',
  failed: 'Failed',
  rollback: 'Rolled back',
  restore: 'Restored',
  rejected: 'Rejected',
  queued: 'Made to wait',
  turn: 'Waited for its turn',
  debounce: 'Waited for a debounce',
  freeze: 'Waited for a freeze',
  approval: 'Waited for approval',
  lock: 'Waited for a lock',
  worker: 'Waited for a worker',
};

export const amount = (value: number): string => value.toLocaleString('en', { maximumFractionDigits: 1 });

/** With two digits at least, so that a rare thing does not show as 0. */
const SMALL = {
  maximumFractionDigits: 1,
  maximumSignificantDigits: 2,
  roundingPriority: 'morePrecision',
} as const;
export const percent = (rate: number): string => rate.toLocaleString('en', { style: 'percent', ...SMALL });

export interface Figure {
  readonly name: string;
  /** The samples behind it. */
  readonly measures: readonly Measure[];
  /** Null where there is nothing to compute it from. */
  readonly value: (figures: Figures) => number | null;
  readonly format: (value: number) => string;
  /** How the value comes about. */
  readonly detail: (figures: Figures) => string;
}

const deploys = ({ succeeded, failed }: Figures): string => count(succeeded + failed, 'deploy');

const spread = ({ count, p95Ms }: Figures['duration']): string =>
  p95Ms === null
    ? 'none'
    : count === 1
      ? 'only one'
      : `median; 95% of ${amount(count)} within ${duration(p95Ms)}`;

function mainWaitReason({ waiting }: Figures): string {
  const [reason] = WAIT_REASONS.toSorted((left, right) => waiting[right].totalMs - waiting[left].totalMs);
  return reason && waiting[reason].count > 0 ? `in all; main reason: ${reason}` : 'none';
}

/** The figures that the CLI and the dashboard show, in order. */
export const FIGURES = {
  deploys: {
    name: 'Deploys',
    measures: ['succeeded'],
    value: ({ succeeded }) => succeeded,
    format: amount,
    detail: ({ deploysPerDay }) => `succeeded, ${deploysPerDay.toLocaleString('en', SMALL)} a day`,
  },
  failures: {
    name: 'Failure rate',
    measures: ['failed'],
    value: ({ failureRate }) => failureRate,
    format: percent,
    detail: (figures) => `${amount(figures.failed)} of ${deploys(figures)}`,
  },
  rollbacks: {
    name: 'Rollback rate',
    measures: ['rollback'],
    value: ({ rollbackRate }) => rollbackRate,
    format: percent,
    detail: (figures) => `${amount(figures.rollbacks)} for ${deploys(figures)}`,
  },
  restores: {
    name: 'Time to restore',
    measures: ['restore'],
    value: ({ timeToRestore }) => timeToRestore.medianMs,
    format: duration,
    detail: ({ timeToRestore }) => spread(timeToRestore),
  },
  duration: {
    name: 'Duration',
    measures: ['succeeded'],
    value: (figures) => figures.duration.medianMs,
    format: duration,
    detail: (figures) => spread(figures.duration),
  },
  waits: {
    name: 'Time waiting',
    measures: WAIT_REASONS,
    value: ({ waiting }) => WAIT_REASONS.reduce((sum, reason) => sum + waiting[reason].totalMs, 0),
    format: (ms) => (ms === 0 ? '0 s' : duration(ms)),
    detail: mainWaitReason,
  },
  collisions: {
    name: 'Collisions prevented',
    measures: ['rejected', 'queued'],
    value: ({ collisions }) => collisions.rejected + collisions.queued,
    format: amount,
    detail: ({ collisions }) =>
      `${amount(collisions.rejected)} rejected, ${amount(collisions.queued)} made to wait`,
  },
} as const satisfies Record<string, Figure>;

export function showFigure({ value, format }: Figure, figures: Figures): string | null {
  const found = value(figures);
  return found === null ? null : format(found);
}

/** For each reason that anything waited for: how many waits, their total, their median and their 95th percentile. */
export function waitRows({ waiting }: Figures): [reason: WaitingFor, cells: string[]][] {
  return WAIT_REASONS.filter((reason) => waiting[reason].count > 0).map((reason) => {
    const { count, totalMs, medianMs, p95Ms } = waiting[reason];
    return [reason, [amount(count), ...[totalMs, medianMs, p95Ms].map((ms) => duration(ms ?? 0))]];
  });
}

export function sampleRequester({ deployment, rejection }: Sample): string {
  return who(deployment ?? (rejection ? attributionOf(rejection) : {}));
}

/** The id to look a sample up by. */
export function sampleId({ deployment, rejection }: Sample): string | null {
  return deployment?.id ?? rejection?.requestId ?? null;
}
