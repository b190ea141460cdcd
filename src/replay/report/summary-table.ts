import { duration } from '../../wording/index.js';
import type { Summary } from './summary.js';

const SHOWN_ENVIRONMENTS = 10;

export interface SummaryRow {
  readonly label: string;
  /** One for each summary. */
  readonly cells: readonly (string | number)[];
  /** Anything above zero is harm that a lock should prevent. */
  readonly countsHarm?: boolean;
}

/** Summaries side by side, for the command line and the timeline. Environments where they differ come first. */
export function summaryTable(summaries: readonly Summary[]): {
  rows: SummaryRow[];
  environmentsLeftOut: number;
} {
  const row = (label: string, measure: (summary: Summary) => string | number): SummaryRow => ({
    label,
    cells: summaries.map(measure),
  });
  const live = summaries.map(
    (summary) =>
      new Map(
        summary.live.map(({ project, environment, version, number }) => [
          `${project} (${environment})`,
          version ?? `#${number ?? '?'}`,
        ]),
      ),
  );
  const liveRows = [...new Set(live.flatMap((versions) => [...versions.keys()]))].map((place) => ({
    label: `left live: ${place}`,
    cells: live.map((versions) => versions.get(place) ?? 'nothing'),
  }));
  const differs = ({ cells }: SummaryRow): number => Number(new Set(cells).size > 1);
  const shown = liveRows.sort((left, right) => differs(right) - differs(left)).slice(0, SHOWN_ENVIRONMENTS);
  return {
    rows: [
      row('deploys started', ({ started }) => started),
      { ...row('overlaps', ({ overlaps }) => overlaps), countsHarm: true },
      { ...row('false failures', ({ falseFailures }) => falseFailures), countsHarm: true },
      row('rejections', ({ rejected }) => rejected),
      row('superseded', ({ superseded }) => superseded),
      row('abandoned', ({ abandoned }) => abandoned),
      row('waiting time, in all', ({ totalWaitMs }) => duration(totalWaitMs)),
      row('longest wait', ({ longestWaitMs }) => duration(longestWaitMs)),
      ...(shown.length > 0 ? shown : [row('left live', () => 'nothing')]),
    ],
    environmentsLeftOut: liveRows.length - shown.length,
  };
}
