import {
  type Comparison,
  duration,
  type Lane,
  type Replay,
  type Side,
  stepsOf,
  type StepType,
  type Summary,
} from '../../history/index.js';
import { count } from '../../history/wording.js';
import { place } from '../describe.js';
import { type Cell, inertJson, print, printTable, type Style, write } from '../output.js';

const STYLES: Partial<Record<StepType, Style>> = {
  succeeded: 'green',
  failed: 'red',
  abandoned: 'red',
  rejected: 'yellow',
  queued: 'yellow',
};
const SHOWN_PLACES = 10;
const SHOWN_DIFFERENCES = 10;
const LANES_PER_WRITE = 1000;

/** `+84 ms`, `+1,500 ms`: always in milliseconds, since that is where races are. */
export function offset(ms: number): string {
  return `${ms < 0 ? '-' : '+'}${Math.abs(Math.round(ms)).toLocaleString('en')} ms`;
}

export function describeRequest({ number, request, ...lane }: Omit<Lane, 'replayed'>): string {
  const { version, actor, rollbackTo, kind } = request;
  const what = [rollbackTo ? 'rollback' : kind !== 'deploy' && kind, version, actor && `by ${actor}`];
  return [`#${number}`, place(lane), ...what].filter(Boolean).join(' ');
}

export function printReplay(replay: Replay, limit: number): void {
  const { lanes, from, observed, replayed, differences, assumptions } = replay;
  print(
    `${count(observed.requests, 'request')} from ${new Date(from).toISOString()}${changes(replay)}`,
    'bold',
  );
  const shown = lanes.slice(0, limit);
  const width = offset(replay.until - from).length;
  for (const lane of shown) {
    print();
    const id = replay.recording ? `, ${lane.requestId}` : '';
    print(`${offset(lane.at - from).padStart(width)}  ${describeRequest(lane)}${id}`, 'bold');
    for (const side of ['observed', 'replayed'] satisfies Side[]) {
      for (const [index, { at, type, text }] of stepsOf(lane[side]).entries()) {
        const label = index > 0 ? '' : side === 'observed' ? 'observed' : 'Shiplock';
        print(`${offset(at - from).padStart(width)}     ${label.padEnd(10)}${text}`, STYLES[type]);
      }
    }
  }
  if (shown.length < lanes.length) {
    print();
    print(`… and ${count(lanes.length - shown.length, 'more request')}. See them with --all or --json.`);
  }
  print();
  printSummaries({ OBSERVED: observed, SHIPLOCK: replayed });
  printAssumptions(assumptions);
  if (!differences) return;
  print();
  if (differences.length === 0) return print('The replay reproduces every recorded decision.', 'green');
  print(`The replay differs from the record in ${count(differences.length, 'decision')}:`, 'red');
  for (const { at, environment, requestId, recorded, replayed } of differences.slice(0, SHOWN_DIFFERENCES)) {
    print(`  ${offset(at - from)}, ${environment}, request ${requestId}`);
    print(`    recorded  ${recorded}`);
    print(`    replayed  ${replayed}`);
  }
}

function changes({ whatIf: { onConflict, leaseSeconds, debounceSeconds } }: Replay): string {
  const changed = [
    onConflict && `on conflict ${onConflict}`,
    leaseSeconds && `a lease of ${leaseSeconds} s`,
    debounceSeconds && `a debounce of ${debounceSeconds} s`,
  ].filter(Boolean);
  return changed.length > 0 ? `, with ${changed.join(', ')}` : '';
}

export function printComparison({ observed, policies, assumptions }: Comparison): void {
  const columns = Object.entries({ observed, ...policies }).map(([name, summary]) => [
    name.toUpperCase(),
    summary,
  ]);
  printSummaries(Object.fromEntries(columns) as Record<string, Summary>);
  printAssumptions(assumptions);
}

const MEASURES: Record<string, (summary: Summary) => Cell> = {
  'deploys started': (summary) => summary.started,
  overlaps: (summary) => summary.overlaps,
  'false failures': (summary) => summary.falseFailures,
  rejections: (summary) => summary.rejected,
  superseded: (summary) => summary.superseded,
  abandoned: (summary) => summary.abandoned,
  'waiting time, in all': (summary) => duration(summary.totalWaitMs),
  'longest wait': (summary) => duration(summary.longestWaitMs),
};

export function printSummaries(columns: Record<string, Summary>): void {
  const summaries = Object.values(columns);
  const live = summaries.map(
    (summary) => new Map(summary.live.map((each) => [place(each), each.version ?? `#${each.number ?? '?'}`])),
  );
  const versionsIn = (name: string): string[] => live.map((versions) => versions.get(name) ?? 'nothing');
  const differs = (name: string): number => Number(new Set(versionsIn(name)).size > 1);
  const places = [...new Set(live.flatMap((versions) => [...versions.keys()]))];
  const shown = [...places.filter(differs), ...places.filter((name) => !differs(name))].slice(
    0,
    SHOWN_PLACES,
  );
  printTable(
    ['', ...Object.keys(columns)],
    [
      ...Object.entries(MEASURES).map(([name, measure]) => [name, ...summaries.map(measure)]),
      ...shown.map((name) => [`left live: ${name}`, ...versionsIn(name)]),
      ...(places.length === 0 ? [['left live', ...versionsIn('')]] : []),
    ],
  );
  if (shown.length < places.length)
    print(`… and ${count(places.length - shown.length, 'more environment')} in --json.`);
}

export function printAssumptions(assumptions: readonly string[]): void {
  if (assumptions.length === 0) return;
  print();
  print('Assumptions:');
  for (const assumption of assumptions) print(`- ${assumption}`);
}

/** One JSON object, with a request to a line, written in pieces: a long log would make too long a string. */
export async function writeReplayJson({ lanes, recording: _recording, ...result }: Replay): Promise<void> {
  await write(`${inertJson(result, 2).slice(0, -2)},\n  "lanes": [`);
  for (let first = 0; first < lanes.length; first += LANES_PER_WRITE) {
    const lines = lanes.slice(first, first + LANES_PER_WRITE).map((lane) => `\n    ${inertJson(lane)}`);
    await write(`${first > 0 ? ',' : ''}${lines.join(',')}`);
  }
  await write('\n  ]\n}\n');
}
