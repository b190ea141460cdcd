import { quoted } from '../../wording/index.js';
import { InputError } from '../input-error.js';
import { LOG_FORMATS, type LogFormat, NOT_DEPLOYS } from './log-formats.js';
import { isOutcomeWord } from './outcomes.js';
import { type Field, FIELDS, plain, type ReadOptions } from './reading.js';
import { Column, type Columns, type Row, type Table } from './table.js';

const names = (list = ''): string[] => list.split(/\s+/).filter(Boolean).map(plain);

/** When a deploy was asked for. It stands in for a start that is empty. */
const CREATION = /created|requested/i;
/** Columns of yes and no. */
const FLAGS = names('success succeeded successful failed failure');

/** What people call each field, the surest name first. */
const USUAL_NAMES: Record<Field, string[]> = {
  at: names(`run_started_at started_at start_time start_ts started start began start_date deployed_at
    created_at created created_on requested_at deploy_time deployment_time timestamp @timestamp date_time when
    time date deploy_date deployment_date updated`),
  project: names(`project.name project_name service service_name app app_name application application_name
    repository.full_name repository repo component module site pipeline project_id`),
  environment: names('environment.name environment_name env target_environment namespace'),
  endedAt: names('finished_at completed_at end_time end_ts finish_time ended finished end finish end_date'),
  outcome: names('conclusion result status state deploy_status deployment_status'),
  version: names(
    'tag_name image_tag release head_sha sha commit_sha commit_hash commit_id commit.id commit revision',
  ),
  actor: names(`actor.login deployed_by deployer triggered_by user.username user.login user.name user username
    creator.login creator author`),
  error: names('error.message error_message failure_reason'),
  duration: names(`duration_ms duration_s duration_sec duration_secs duration_seconds
    duration_min duration_mins duration_minutes`),
  date: names('day deploy_date deployment_date start_date'),
};

const usualNames = (field: Field): string[] => [plain(field), ...USUAL_NAMES[field]];
const KNOWN = new Set(FIELDS.flatMap(usualNames));
const TIMES = new Set(usualNames('at'));
export const isKnownColumn = (plainName: string): boolean => KNOWN.has(plainName);
export const isTimeColumn = (plainName: string): boolean => TIMES.has(plainName);

const LISTED_NAMES = 20;
const SAMPLED_ROWS = 1000;

export function listNames(all: readonly string[]): string {
  const listed = all.filter(Boolean);
  const more = listed.length > LISTED_NAMES ? ` and ${listed.length - LISTED_NAMES} more` : '';
  return listed.slice(0, LISTED_NAMES).map(quoted).join(', ') + more;
}

/** Decides which column is read as which field. A column that the options name and the table lacks is left out. */
export function chooseColumns(table: Table, options: ReadOptions): { format?: LogFormat; columns: Columns } {
  const byName = new Map<string, Column>();
  for (const [index, name] of table.columns.entries()) {
    const same = byName.get(plain(name));
    byName.set(plain(name), new Column(same?.name ?? name, [...(same?.indexes ?? []), index]));
  }
  byName.delete('');
  const hasAll = (sign: string): boolean => names(sign).every((name) => byName.has(name));
  const refusal = NOT_DEPLOYS.find(({ sign }) => hasAll(sign));
  if (refusal) throw new InputError(refusal.problem);
  // A log that uses our own names was made for replay, whatever else it has kept of its source.
  const format = hasAll('at project') ? undefined : LOG_FORMATS.find(({ signs }) => signs.some(hasAll));

  const taken = new Set(Object.values(options.columns ?? {}).map((name) => byName.get(plain(name))));
  const isFilled = ({ indexes }: Column): boolean =>
    table.rows.some(({ cells }) => indexes.some((index) => cells[index]));
  const present = (candidates: string[]): Column[] =>
    [...new Set(candidates)].flatMap((name) => byName.get(name) ?? []).filter((column) => !taken.has(column));

  function find(field: Field): Column[] {
    // A bare "duration" could be in any unit, so it is read only on request.
    const own = field === 'duration' ? [] : [plain(field)];
    const found = present([...own, ...names(format?.columns[field]), ...USUAL_NAMES[field]]);
    if (field === 'outcome') return found.length > 0 ? found : present(FLAGS).slice(0, 1);
    const best = found.find(isFilled) ?? found[0];
    if (!best) return [];
    if (field !== 'at' || !/start|created/i.test(best.name)) return [best];
    return [best, ...found.filter((column) => column !== best && CREATION.test(column.name))];
  }

  const columns = {} as Columns;
  for (const field of FIELDS) {
    const chosen = options.columns?.[field];
    columns[field] = chosen === undefined ? find(field) : [byName.get(plain(chosen)) ?? []].flat();
    for (const column of columns[field]) taken.add(column);
  }
  const sample = table.rows.slice(0, SAMPLED_ROWS);
  if (options.columns?.outcome === undefined && columns.outcome.length === 0) {
    const others = [...byName.values()].filter((column) => !taken.has(column) && !column.name.includes('.'));
    columns.outcome = others.filter((column) => holdsOutcomes(column, sample)).slice(0, 1);
  }
  if (options.columns?.duration === undefined && columns.endedAt.some(isFilled)) columns.duration = [];
  const lacksDay = (column: Column): boolean => sample.some((row) => isTimeOfDay(column.value(row) ?? ''));
  if (options.columns?.date === undefined && ![...columns.at, ...columns.endedAt].some(lacksDay))
    columns.date = [];
  return { format, columns };
}

export const isTimeOfDay = (text: string): boolean => /^\d\d?:\d\d/.test(text);

/** A column of any name that mostly says "Success" or "Failed" must not be passed over. */
function holdsOutcomes({ indexes: [index = 0] }: Column, rows: readonly Row[]): boolean {
  const words = rows
    .map(({ cells }) => cells[index])
    .filter((cell) => typeof cell === 'string' && cell.trim());
  return words.filter((word) => isOutcomeWord(word as string)).length > words.length / 2;
}
