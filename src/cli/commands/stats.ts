import { type Command, Option } from 'commander';
import type { Measure, Sample, SamplesQuery, Stats, StatsGrouping } from '../../client/index.js';
import { duration } from '../../wording/index.js';
import {
  FIGURES,
  MEASURE_NAMES,
  sampleId,
  sampleRequester,
  showFigure,
  WAIT_REASONS,
  waitRows,
} from '../../wording/stats.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { shortTime } from '../describe.js';
import { listAll, warnOfQuarantine } from '../list-all.js';
import { pastTime, wholeNumber, withExamples, withPatterns } from '../options.js';
import { type Cell, print, printJson, printList, printTable, tell } from '../output.js';

interface Options extends ConnectOptions {
  readonly environment?: string;
  readonly since?: string;
  readonly until?: string;
  readonly month?: string;
  readonly by?: StatsGrouping;
  readonly timeZone?: string;
  readonly list?: string;
  readonly limit?: number;
}

/** What `--list` takes: a figure, or one reason for waiting. */
const LISTS = new Map<string, readonly Measure[]>([
  ...Object.entries(FIGURES).map(([name, { measures }]) => [name, measures] as const),
  ...WAIT_REASONS.map((reason) => [reason, [reason]] as const),
]);

export function define(command: Command): void {
  withPatterns(command)
    .description('Show how often deploys run, fail and wait; by default over the last 30 days.')
    .option('--since <time>', 'an ISO 8601 time, or a time ago such as 90d', pastTime)
    .option('--until <time>', 'as --since', pastTime)
    .addOption(
      new Option('--month <month>', 'a calendar month such as 2027-01, or "last"').conflicts([
        'since',
        'until',
      ]),
    )
    .addOption(
      new Option('--by <group>', 'the rows; by default, weeks').choices(['week', 'project', 'environment']),
    )
    .option(
      '--time-zone <name>',
      "where weeks and months begin, such as Europe/Berlin; by default, this machine's",
    )
    .addOption(
      new Option('--list <figure>', 'list what is behind a figure')
        .choices([...LISTS.keys()])
        .conflicts('by'),
    )
    .option('-n, --limit <count>', 'at most this many projects, environments or listed rows', wholeNumber(1));
  withExamples(
    command,
    'shiplock stats --since 30d',
    'shiplock stats -e production --month last --by project',
    'shiplock stats shop --list failures',
  );
  withConnection(command).action(async (project: string | undefined, options: Options) => {
    const { environment, since, until, month, by, list, limit } = options;
    const query = { project, environment, since, until, limit };
    const shiplock = connect(options);
    const timeZone = options.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
    if (list) {
      const period = month ? (await shiplock.getStats({ ...query, month, timeZone })).total : query;
      const wanted: SamplesQuery = {
        ...query,
        since: period.since,
        until: period.until,
        measure: [...LISTS.get(list)!],
      };
      const samples = listAll((page) => shiplock.listSamples(page), wanted);
      return printList(samples, options, SAMPLE_COLUMNS, 'None.');
    }
    const stats = await shiplock.getStats({ ...query, month, by, timeZone });
    warnOfQuarantine(stats.quarantined);
    if (options.json) printJson(stats);
    else printStats(stats);
  });
}

const SAMPLE_COLUMNS: Record<string, (sample: Sample) => Cell> = {
  ID: sampleId,
  TIME: ({ at }) => shortTime(at),
  PROJECT: ({ project }) => project,
  ENVIRONMENT: ({ environment }) => environment,
  VERSION: ({ deployment }) => deployment?.version ?? null,
  WHAT: ({ measure }) => MEASURE_NAMES[measure],
  TOOK: ({ ms }) => (ms === null ? null : duration(ms)),
  BY: sampleRequester,
};

function printStats({ by, timeZone, total, groups, hasMore }: Stats): void {
  const figures = Object.values(FIGURES);
  print(`From ${shortTime(total.since)} to ${shortTime(total.until)}`, 'bold');
  printTable(
    null,
    figures.map((figure) => [
      figure.name,
      showFigure(figure, total),
      { text: figure.detail(total), style: 'dim' },
    ]),
  );

  const waits = waitRows(total).map(([reason, cells]) => [reason, ...cells]);
  if (waits.length > 0) {
    print();
    printTable(['WAITING FOR', 'WAITS', 'IN ALL', 'MEDIAN', '95%'], waits);
  }
  if (groups.length === 0) return;
  print();
  printTable(
    [
      by === 'week' ? `WEEK (${timeZone})` : by.toUpperCase(),
      ...figures.map(({ name }) => name.toUpperCase()),
    ],
    groups.map((group) => [group.name, ...figures.map((figure) => showFigure(figure, group))]),
  );
  if (hasMore) tell(`These are the ${groups.length} busiest. Raise --limit for more.`);
}
