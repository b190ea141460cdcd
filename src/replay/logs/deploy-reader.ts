import { count, duration, quoted } from '../../wording/index.js';
import type { IncidentRequest, Run } from '../incident.js';
import { InputError } from '../input-error.js';
import { isTimeOfDay } from './columns.js';
import type { OutcomeReader } from './outcomes.js';
import { plain, type ReadOptions } from './reading.js';
import { type Column, type Columns, type Row } from './table.js';
import { TimeReader } from './time-reader.js';

const DEFAULT_CHOICES = { runBy: 'caller', kind: 'deploy', onConflict: 'reject', leaseSeconds: 300 } as const;
const WORKFLOW_FOLDER = /^\.github\/workflows\//;

/** A row of a log. Its environment is empty if the row names none. */
export type Deploy = Pick<IncidentRequest, 'at' | 'project' | 'environment' | 'request' | 'observed'>;

/** Turns the rows of a log into deploys, and remembers what it had to assume. */
export class DeployReader {
  private readonly times: TimeReader;
  private unstarted = 0;
  private undated = 0;

  constructor(
    private readonly columns: Columns,
    private readonly outcomes: OutcomeReader,
    rows: readonly Row[],
    options: ReadOptions,
  ) {
    this.times = new TimeReader(options);
    for (const column of [...columns.at, ...columns.endedAt, ...columns.date])
      for (const row of rows) this.times.noteDateOrder(column.value(row) ?? '');
  }

  get assumptions(): string[] {
    const start = quoted(this.columns.at[0]?.name ?? '');
    const [length] = this.columns.duration;
    return [
      ...this.times.assumptions,
      ...this.outcomes.assumptions,
      this.unstarted > 0 &&
        `Left out as never started: ${count(this.unstarted, 'row')} with an empty ${start}.`,
      this.undated > 0 &&
        `No ${start} in ${count(this.undated, 'row')}: assumed that it began when it was created.`,
      length && `Numbers in ${quoted(length.name)} are read as ${unitOf(length).name}.`,
    ].filter((assumption) => typeof assumption === 'string');
  }

  /** Nothing, for a row that was never a deploy. */
  read(row: Row, project: string): Deploy | undefined {
    const { columns } = this;
    const { meaning, isVerdict } = this.outcomes.read(row);
    if (meaning === 'ignored') return undefined;
    const [start, ...creations] = columns.at as [Column, ...Column[]];
    let at = this.time(row, start);
    if (at === undefined && creations.length > 0) {
      // A job that was cancelled while it waited has a creation and an end, perhaps days apart, but no start.
      const hadToRun = isVerdict && (meaning === 'succeeded' || meaning === 'rejected');
      if (start.raw(row) !== undefined && !hadToRun) return void this.unstarted++;
      at = this.time(
        row,
        creations.find((column) => column.value(row)),
      );
      this.undated++;
    }
    if (at === undefined) throw new InputError(`${quoted(start.name)} is missing.`, row.where);

    const [end] = columns.endedAt;
    // The last update of a run that is still going is not its end.
    const isOpen = meaning === 'running' && /updated/i.test(end?.name ?? '');
    const endedAt = (isOpen ? undefined : this.time(row, end)) ?? this.endAfter(row, at);
    if (end && endedAt !== undefined && endedAt < at)
      throw new InputError(
        `${quoted(end.name)} is ${duration(at - endedAt)} before ${quoted(start.name)}.`,
        row.where,
      );

    const [environment = '', version, actor, error] = [
      columns.environment,
      columns.version,
      columns.actor,
      columns.error,
    ].map(([column]) => column?.value(row));
    const status: Run['status'] = meaning === 'crashed' ? 'abandoned' : meaning;
    return {
      at,
      project,
      environment: foldName(environment.replace(WORKFLOW_FOLDER, '')),
      request: { version, actor, ...DEFAULT_CHOICES },
      observed:
        status === 'rejected' ? { status, endedAt: at, error } : { status, startedAt: at, endedAt, error },
    };
  }

  private time(row: Row, column: Column | undefined): number | undefined {
    const text = column?.value(row);
    if (!column || text === undefined) return undefined;
    const day = isTimeOfDay(text) && this.columns.date[0]?.value(row);
    try {
      return this.times.read(day ? `${day} ${text}` : text);
    } catch (cause) {
      if (!(cause instanceof InputError)) throw cause;
      throw new InputError(`In ${quoted(column.name)}, ${cause.problem}`, row.where, cause.advice);
    }
  }

  private endAfter(row: Row, at: number): number | undefined {
    const [column] = this.columns.duration;
    const text = column?.value(row);
    if (!column || text === undefined) return undefined;
    const [, hours, minutes, seconds] = /^(\d{1,3}):([0-5]\d):([0-5]\d(?:\.\d+)?)$/.exec(text) ?? [];
    if (hours) return at + Math.round(((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000);
    // Three digits after a comma could as well be thousands.
    if (/^\d{1,8}(\.\d+|,\d\d?)?$/.test(text))
      return at + Math.round(Number(text.replace(',', '.')) * unitOf(column).ms);
    throw new InputError(
      `In ${quoted(column.name)}, ${quoted(text)} is not a duration. Write it as 90.5 or as 0:01:30.`,
      row.where,
    );
  }
}

function unitOf({ name }: Column): { name: string; ms: number } {
  if (/(ms|millis|milliseconds)$/.test(plain(name))) return { name: 'milliseconds', ms: 1 };
  return /min(ute)?s?$/.test(plain(name)) ? { name: 'minutes', ms: 60_000 } : { name: 'seconds', ms: 1000 };
}

/** `Shop` and `shop` are one project. */
export function foldName(name: string): string {
  return name.normalize('NFKC').toLowerCase();
}
