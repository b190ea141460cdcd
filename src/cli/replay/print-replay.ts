import {
  type Comparison,
  describeReading,
  isRollback,
  type Lane,
  type Reading,
  type Replay,
  type Scenario,
  stepsOf,
  type StepType,
  type Summary,
  summaryTable,
} from '../../replay/index.js';
import { count, who } from '../../wording/index.js';
import { place } from '../describe.js';
import { inertJson, print, printTable, type Style, WIDEST_CELL, write } from '../output.js';

const STYLES: Partial<Record<StepType, Style>> = {
  succeeded: 'green',
  failed: 'red',
  abandoned: 'red',
  rejected: 'yellow',
  queued: 'yellow',
};
const SHOWN_DIFFERENCES = 10;
const LANES_PER_WRITE = 1000;
/** Beyond this, an offset in milliseconds does not help anyone to find the row in the file. */
const DATED_AFTER_MS = 600_000;

/** `+84 ms`, `+1,500 ms`: always in milliseconds, since that is where races are. */
export function offset(ms: number): string {
  return `${ms < 0 ? '-' : '+'}${Math.abs(Math.round(ms)).toLocaleString('en')} ms`;
}

export function describeRequest({ number, request, ...lane }: Omit<Lane, 'replayed'>): string {
  const { actor, kind } = request;
  const { version } = lane.observed.rollbackTarget ?? request;
  const what = [
    isRollback(request) ? 'rollback' : kind !== 'deploy' && kind,
    version,
    actor && `by ${who({ ...request, principal: lane.principal })}`,
  ];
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
    const date = lane.at - from > DATED_AFTER_MS ? `, at ${new Date(lane.at).toISOString()}` : '';
    print(`${offset(lane.at - from).padStart(width)}  ${describeRequest(lane)}${date}${id}`, 'bold');
    for (const scenario of ['observed', 'replayed'] satisfies Scenario[]) {
      for (const [index, { at, type, text }] of stepsOf(lane[scenario]).entries()) {
        const label = index > 0 ? '' : scenario === 'observed' ? 'observed' : 'Shiplock';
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
  const other = replay.takenAsRecorded?.length ? 'other ' : '';
  if (differences.length === 0)
    return print(`The replay reproduces every ${other}recorded decision.`, 'green');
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
  const columns = Object.entries({ observed, ...policies });
  printSummaries(Object.fromEntries(columns.map(([name, summary]) => [name.toUpperCase(), summary])));
  printAssumptions(assumptions);
}

function printSummaries(columns: Record<string, Summary>): void {
  const { rows, environmentsLeftOut } = summaryTable(Object.values(columns));
  printTable(
    ['', ...Object.keys(columns)],
    rows.map(({ label, cells }) => [shortened(label), ...cells]),
  );
  if (environmentsLeftOut > 0) print(`… and ${count(environmentsLeftOut, 'more environment')} in --json.`);
}

/** From the middle, since it is the environment at the end that tells the rows of a project apart. */
function shortened(label: string): string {
  const half = WIDEST_CELL / 2;
  return label.length > WIDEST_CELL ? `${label.slice(0, half - 1)}…${label.slice(-half)}` : label;
}

export function printReading(reading: Reading): void {
  for (const sentence of describeReading(reading)) print(sentence);
  print();
}

function printAssumptions(assumptions: readonly string[]): void {
  if (assumptions.length === 0) return;
  print();
  print('Assumptions:');
  for (const assumption of assumptions) print(`- ${assumption}`);
}

/** One JSON object, with a request to a line, written in pieces: a long log would make too long a string. */
export async function writeReplayJson(
  { lanes, recording: _recording, ...result }: Replay,
  reading?: Reading,
): Promise<void> {
  await write(`${inertJson({ reading, ...result }, 2).slice(0, -2)},\n  "lanes": [`);
  for (let first = 0; first < lanes.length; first += LANES_PER_WRITE) {
    const lines = lanes.slice(first, first + LANES_PER_WRITE).map((lane) => `\n    ${inertJson(lane)}`);
    await write(`${first > 0 ? ',' : ''}${lines.join(',')}`);
  }
  await write('\n  ]\n}\n');
}
