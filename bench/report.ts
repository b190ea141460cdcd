export function percentile(samples: readonly number[], share: number): number {
  return (
    samples.toSorted((left, right) => left - right)[
      Math.min(Math.floor(samples.length * share), samples.length - 1)
    ] ?? NaN
  );
}

export const median = (samples: readonly number[]): number => percentile(samples, 0.5);

export function figure(value: number): string {
  return value.toLocaleString('en', { maximumFractionDigits: value < 10 ? 2 : value < 100 ? 1 : 0 });
}

/** Prints a Markdown table, ready for the docs. */
export function printTable(
  title: string,
  heading: readonly string[],
  rows: readonly (readonly string[])[],
): void {
  const lines = [heading, heading.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  console.log(`\n## ${title}\n\n${lines.join('\n')}`);
}

export type Result = [
  measure: string,
  value: number,
  unit: string,
  target?: { under: number } | { over: number },
];

export function printResults(title: string, results: readonly Result[]): void {
  const rows = results.map(([measure, value, unit, target]) => {
    const measured = `${figure(value)}${unit}`;
    if (!target) return [measure, measured, ''];
    const [wanted, isMet] =
      'under' in target
        ? [`under ${figure(target.under)}`, value < target.under]
        : [`${figure(target.over)}`, value >= target.over];
    return [measure, measured, `${wanted}${unit}: ${isMet ? 'met' : '**missed**'}`];
  });
  printTable(title, ['Measure', 'Result', 'Target'], rows);
}
