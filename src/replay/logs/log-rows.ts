import { environmentKey } from '../../collections/environment-key.js';
import { count, duration, quoted } from '../../wording/index.js';
import { type Incident, typicalDuration } from '../incident.js';
import { InputError } from '../input-error.js';
import { markOverlaps } from '../overlaps.js';
import { chooseColumns, listNames } from './columns.js';
import { type Deploy, DeployReader } from './deploy-reader.js';
import { OutcomeReader } from './outcomes.js';
import { readProjects } from './projects.js';
import { readTable } from './read-table.js';
import { FIELDS, type Reading, type ReadOptions } from './reading.js';
import { type Columns, type Table } from './table.js';

const DEFAULT_ENVIRONMENT = 'production';

/** Reads another system's log, where each row is a deploy that it started. */
export function readLogRows(text: string, options: ReadOptions): Incident {
  const { notes, ...table } = readTable(text, options);
  if (table.rows.length === 0) throw new InputError('The input has no rows.');
  const { format, columns } = chooseColumns(table, options);
  const outcomes = new OutcomeReader(columns, options);
  const reading: Reading = {
    format: format?.name ?? null,
    available: [...new Set(table.columns)].filter(Boolean),
    columns: Object.fromEntries(
      FIELDS.map((field) => [field, columns[field].map(({ name }) => name)]),
    ) as Record<keyof Columns, string[]>,
    outcomes: outcomes.wordsOf(table.rows),
  };

  try {
    checkColumns(table, columns, options);
    const projects = readProjects(table, columns.project[0], format, options.project);
    const reader = new DeployReader(columns, outcomes, table.rows, options);
    const deploys = table.rows.flatMap((row, index) => {
      const project = projects.names[index];
      return (project && reader.read(row, project)) || [];
    });
    const assumptions = [...projects.assumptions, ...reader.assumptions];
    if (deploys.length === 0) throw new InputError(`No row is a deploy. ${assumptions.join(' ')}`);
    assumptions.push(...sortByArrival(deploys, format?.newestFirst ?? false));
    const incident = fillGaps(deploys, options);
    return { ...incident, notes, reading, assumptions: [...assumptions, ...incident.assumptions] };
  } catch (error) {
    if (error instanceof InputError) error.reading = reading;
    throw error;
  }
}

function checkColumns(table: Table, columns: Columns, options: ReadOptions): void {
  const listed = `The columns are ${listNames(table.columns)}.`;
  for (const field of FIELDS) {
    const chosen = options.columns?.[field];
    if (chosen && columns[field].length === 0)
      throw new InputError(`There is no column ${quoted(chosen)} to read as ${field}. ${listed}`);
  }
  if (columns.at.length === 0) {
    const advice = 'Choose one with --column at=NAME.';
    throw new InputError(`No column says when a deploy began. ${listed}`, undefined, advice);
  }
  const needed =
    Math.max(...Object.values(columns).flatMap((each) => each.flatMap(({ indexes }) => indexes))) + 1;
  const short = table.hasFixedWidth && table.rows.find(({ cells }) => cells.length < needed);
  if (short) {
    const sizes = `The row has ${short.cells.length} cells and the header ${table.columns.length}.`;
    throw new InputError(`${sizes} Is it cut short?`, short.where);
  }
}

/**
 * Rows of one instant keep the order of the file, read from its older end, since nothing else says which came first.
 * @param isUsuallyNewestFirst Decides where the times do not show which end that is.
 * @returns What was assumed.
 */
function sortByArrival(deploys: Deploy[], isUsuallyNewestFirst: boolean): string[] {
  const trend = deploys.reduce(
    (sum, { at }, index) => sum + Math.sign(at - (deploys[index - 1]?.at ?? at)),
    0,
  );
  const isNewestFirst = trend === 0 ? isUsuallyNewestFirst : trend < 0;
  if (isNewestFirst) deploys.reverse();
  deploys.sort((left, right) => left.at - right.at);

  const tied = deploys.filter(
    ({ at }, index) => at === deploys[index - 1]?.at || at === deploys[index + 1]?.at,
  );
  if (new Set(tied.map((deploy) => `${deploy.at} ${environmentKey(deploy)}`)).size === tied.length) return [];
  const first = isNewestFirst
    ? 'lower one came first, since the file starts with the newest'
    : 'upper one came first';
  return [`Where two rows have the same time, assumed that the ${first}.`];
}

function fillGaps(deploys: readonly Deploy[], { durationSeconds }: ReadOptions): Omit<Incident, 'notes'> {
  const runs = deploys.map((deploy) => deploy.observed);
  const typicalMs = durationSeconds === undefined ? typicalDuration(runs) : durationSeconds * 1000;
  const endless = deploys.filter(({ observed }) => observed.endedAt === undefined);
  for (const { at, observed } of endless) observed.endedAt = at + typicalMs;
  const undecided = runs.filter((run) => run.status === 'running');
  for (const run of undecided) run.status = 'succeeded';
  for (const run of runs) if (run.status === 'abandoned') run.silentFrom = run.endedAt;
  const unplaced = deploys.filter(({ environment }) => environment === '');

  const requests = deploys.map(({ at, project, environment, request, observed }, index) => {
    const number = index + 1;
    const id = `row-${number}`;
    const place = { project, environment: environment || DEFAULT_ENVIRONMENT };
    return { number, at, ...place, requestId: id, deploymentId: id, request, observed };
  });
  markOverlaps(requests, (entry) => entry.observed);
  const unversioned = requests.filter(
    ({ request, observed }) => observed.falseFailure && request.version === undefined,
  );
  const lacking = (those: unknown[], column: string, assumed: string): string[] =>
    those.length === 0 ? [] : [`No ${column} in ${count(those.length, 'row')}: assumed ${assumed}.`];
  const assumptions = [
    ...lacking(unplaced, 'environment', DEFAULT_ENVIRONMENT),
    ...lacking(endless, 'endedAt', `a duration of ${duration(typicalMs)}`),
    ...lacking(undecided, 'outcome', 'a success'),
    ...lacking(unversioned, 'version', 'that of the success it overlapped, which makes it a false failure'),
  ];
  return { assumptions, requests, typicalMs };
}
