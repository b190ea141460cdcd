import { type Attempt, type Incident, type Run, typicalDuration } from '../incident.js';
import { markOverlaps } from '../replay/overlaps.js';
import { count, duration, quoted } from '../wording.js';
import { InputError } from './input-error.js';
import { readTable, type Row } from './table.js';
import { type TimeOptions, TimeReader } from './time-reader.js';

const DEFAULT_ENVIRONMENT = 'production';
const DEFAULT_CHOICES = { runBy: 'caller', kind: 'deploy', onConflict: 'reject', leaseSeconds: 300 } as const;

const OUTCOME_WORDS = {
  succeeded: 'succeeded success successful ok passed ready done completed complete deployed finished live',
  failed: 'failed failure fail error errored timeout timedout',
  cancelled: 'cancelled canceled aborted stopped',
  abandoned: 'crashed abandoned killed lost',
  rejected: 'rejected refused skipped',
  running: 'running inprogress pending unknown',
};
const statuses = new Map(
  Object.entries(OUTCOME_WORDS).flatMap(([status, words]) =>
    words.split(' ').map((word) => [word, status as Run['status']] as const),
  ),
);

/** A log has far fewer names and words than rows, and rows that share one string are quick to group. */
function remembering<Value>(read: (text: string) => Value): (text: string) => Value {
  const known = new Map<string, Value>();
  return (text) => {
    let value = known.get(text);
    if (value === undefined) known.set(text, (value = read(text)));
    return value;
  };
}

interface Readers {
  readonly times: TimeReader;
  readonly name: (text: string) => string;
  readonly status: (text: string) => Run['status'] | undefined;
}

type Deploy = Pick<Attempt, 'at' | 'project' | 'environment' | 'request' | 'observed'>;

/** Reads another system's log, where each row is a deploy that it started. */
export function readLogRows(text: string, options: TimeOptions & { durationSeconds?: number }): Incident {
  const times = new TimeReader(options);
  const { notes, rows } = readTable(text);
  if (rows.length === 0) throw new InputError('The input has no rows.');
  const readers: Readers = {
    times,
    name: remembering((name) => name.normalize('NFKC').toLowerCase()),
    status: remembering((word) => statuses.get(word.toLowerCase().replace(/[ _-]/g, ''))),
  };
  const deploys = rows.map((row) => readRow(row, readers)).sort(byArrival);

  const runs = deploys.map((deploy) => deploy.observed);
  const { durationSeconds } = options;
  const typicalMs = durationSeconds === undefined ? typicalDuration(runs) : durationSeconds * 1000;
  const endless = deploys.filter(({ observed }) => observed.endedAt === undefined);
  for (const { at, observed } of endless) observed.endedAt = at + typicalMs;
  const undecided = runs.filter((run) => run.status === 'running');
  for (const run of undecided) run.status = 'succeeded';
  for (const run of runs) if (run.status === 'abandoned') run.silentFrom = run.endedAt;
  const unplaced = rows.filter((row) => row.environment === undefined);

  const attempts = deploys.map(({ at, project, environment, request, observed }, index) => {
    const number = index + 1;
    const id = `row-${number}`;
    return { number, at, project, environment, requestId: id, deploymentId: id, request, observed };
  });
  markOverlaps(attempts, (attempt) => attempt.observed);
  const unversioned = attempts.filter(
    ({ request, observed }) => observed.falseFailure && request.version === undefined,
  );
  const lacking = (those: unknown[], column: string, assumed: string): string[] =>
    those.length === 0 ? [] : [`No ${column} in ${count(those.length, 'row')}: assumed ${assumed}.`];
  const assumptions = [
    ...times.assumptions,
    ...lacking(unplaced, 'environment', DEFAULT_ENVIRONMENT),
    ...lacking(endless, 'endedAt', `a duration of ${duration(typicalMs)}`),
    ...lacking(undecided, 'outcome', 'a success'),
    ...lacking(unversioned, 'version', 'that of the success it overlapped, which makes it a false failure'),
  ];
  return { notes, assumptions, attempts, typicalMs };
}

function readRow(row: Row, readers: Readers): Deploy {
  const { line, project, environment = DEFAULT_ENVIRONMENT, version, actor, outcome, error } = row;
  const time = (column: 'at' | 'endedAt'): number | undefined => {
    try {
      return row[column] === undefined ? undefined : readers.times.read(row[column]);
    } catch (cause) {
      throw cause instanceof InputError ? new InputError(`In "${column}", ${cause.message}`, line) : cause;
    }
  };
  const at = time('at');
  const endedAt = time('endedAt');
  if (at === undefined) throw new InputError('"at" is missing.', line);
  if (project === undefined) throw new InputError('"project" is missing.', line);
  if (endedAt !== undefined && endedAt < at)
    throw new InputError(`"endedAt" is ${duration(at - endedAt)} before "at".`, line);
  const status = outcome === undefined ? 'running' : readers.status(outcome);
  if (!status) {
    const known = 'succeeded, failed, cancelled, crashed or rejected';
    throw new InputError(
      `${quoted(outcome ?? '')} is not an "outcome". Use ${known}, or leave it empty.`,
      line,
    );
  }
  return {
    at,
    project: readers.name(project),
    environment: readers.name(environment),
    request: { version, actor, ...DEFAULT_CHOICES },
    observed:
      status === 'rejected' ? { status, endedAt: at, error } : { status, startedAt: at, endedAt, error },
  };
}

const naturally = new Intl.Collator('en', { numeric: true });

/** Rows of one instant are ordered by their content, so that the order of the file never matters. */
function byArrival(left: Deploy, right: Deploy): number {
  const content = ({ project, environment, request, observed }: Deploy): string =>
    [project, environment, request.version, observed.endedAt, request.actor, observed.status].join(' ');
  return left.at - right.at || naturally.compare(content(left), content(right));
}
