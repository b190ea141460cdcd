import { type Command, InvalidArgumentError, Option } from 'commander';
import { LIMITS } from '../../contract/limits.js';
import {
  comparePolicies,
  type Field,
  FIELDS,
  type Incident,
  type Meaning,
  MEANINGS,
  plain,
  type ReadOptions,
  replay,
  type WhatIf,
} from '../../replay/index.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { CliError, EXIT } from '../exit.js';
import { ON_CONFLICT, repeatable, seconds, wholeNumber, withExamples } from '../options.js';
import { printJson } from '../output.js';
import { bar, withProgress } from '../progress.js';
import { loadIncident } from '../replay/load-incident.js';
import { printComparison, printReading, printReplay, writeReplayJson } from '../replay/print-replay.js';

interface Options
  extends
    ConnectOptions,
    Pick<WhatIf, 'onConflict'>,
    Pick<ReadOptions, 'timeZone' | 'dateOrder' | 'project'> {
  readonly column?: [Field, string][];
  readonly outcome?: [string, Meaning][];
  readonly lease?: number;
  readonly debounce?: number;
  readonly duration?: number;
  readonly compare?: boolean;
  readonly live?: boolean;
  readonly limit: number;
  readonly all?: boolean;
}

function secondsBetween(least: number, most: number): (text: string) => number {
  return (text) => {
    if (seconds(text) >= least && seconds(text) <= most) return seconds(text);
    throw new InvalidArgumentError(`Give ${least} to ${most} seconds.`);
  };
}

function columnChoice(text: string): [Field, string][] {
  const [, name = '', column = ''] = /^([^=]*)=(.*)$/s.exec(text) ?? [];
  const field = FIELDS.find((each) => plain(each) === plain(name));
  if (field) return [[field, column]];
  throw new InvalidArgumentError(`Give FIELD=COLUMN, where FIELD is one of ${FIELDS.join(', ')}.`);
}

function outcomeChoice(text: string): [string, Meaning][] {
  const [, word = '', name] = /^(.+)=([^=]*)$/s.exec(text) ?? [];
  const meaning = MEANINGS.find((each) => each === name);
  if (meaning) return [[word, meaning]];
  throw new InvalidArgumentError(`Give WORD=MEANING, where MEANING is one of ${MEANINGS.join(', ')}.`);
}

export function define(command: Command): void {
  command
    .description(
      "Run an export, or another system's deploy log, through Shiplock's rules. It needs no server.",
    )
    .argument('<file>', 'an export, or a deploy log as CSV, JSON or a psql table; - for standard input')
    .option('-n, --limit <count>', 'requests in the timeline', wholeNumber(0), 100)
    .addOption(new Option('--all', 'every request in the timeline').conflicts('limit'))
    .option('--live', 'send the requests to a running server too, under throwaway names, and compare')
    .optionsGroup('What if:')
    .addOption(new Option('--on-conflict <policy>', 'for every request').choices(ON_CONFLICT))
    .option('--lease <duration>', 'how long a holder may be silent', secondsBetween(1, LIMITS.leaseSeconds))
    .option('--debounce <duration>', 'for latest and cancel', secondsBetween(0, LIMITS.debounceSeconds))
    .addOption(
      new Option('--compare', 'all four values of --on-conflict side by side').conflicts([
        'onConflict',
        'live',
      ]),
    )
    .optionsGroup('Reading rows:')
    .option(
      '--column <field=name>',
      `read a column as one of ${FIELDS.join(', ')}; repeatable`,
      repeatable(columnChoice),
    )
    .option('--project <name>', 'the project of all rows, or the one to pick if they have several')
    .option(
      '--outcome <word=meaning>',
      `read a status word as one of ${MEANINGS.join(', ')}; repeatable`,
      repeatable(outcomeChoice),
    )
    .option('--time-zone <zone>', 'of times that name none; default UTC')
    .addOption(new Option('--date-order <order>', 'of dates such as 03/04/2026').choices(['dmy', 'mdy']))
    .option(
      '--duration <duration>',
      'of a deploy with no end; default the median',
      secondsBetween(0, LIMITS.runSeconds),
    )
    .optionsGroup('Options:');
  withExamples(
    command,
    'shiplock replay examples/triple-publish.csv',
    'shiplock replay last-month.csv --compare --time-zone Europe/Berlin',
    'shiplock replay sheet.csv --column at=Began --project shop --outcome degraded=failed',
    'gh api repos/OWNER/REPO/actions/runs | shiplock replay - --compare',
    'shiplock replay incident.jsonl --on-conflict latest --debounce 10s',
  );
  withConnection(command).action(async (file: string, options: Options) => {
    const { onConflict, lease: leaseSeconds, debounce: debounceSeconds, compare } = options;
    if (debounceSeconds && !compare && onConflict !== 'latest' && onConflict !== 'cancel')
      throw new CliError('--debounce needs --on-conflict latest or cancel, or --compare.');
    const whatIf = { onConflict, leaseSeconds, debounceSeconds };
    const incident = await loadIncident(file, {
      timeZone: options.timeZone,
      dateOrder: options.dateOrder,
      project: options.project,
      columns: Object.fromEntries(options.column ?? []),
      outcomes: Object.fromEntries(options.outcome ?? []),
      durationSeconds: options.duration,
    });
    const { reading } = incident;
    if (reading && !options.json) printReading(reading);

    if (options.live) {
      const { replayLive } = await import('../replay/live.js');
      if (!(await replayLive(connect(options), incident, whatIf, options))) process.exitCode = EXIT.failed;
    } else if (compare) {
      const comparison = await playing(incident, 4, (onRequest) =>
        comparePolicies(incident, whatIf, onRequest),
      );
      if (options.json) printJson({ reading, ...comparison });
      else printComparison(comparison);
    } else {
      const result = await playing(incident, 1, (onRequest) => replay(incident, whatIf, onRequest));
      if (result.differences?.length) process.exitCode = EXIT.failed;
      if (options.json) await writeReplayJson(result, reading);
      else printReplay(result, options.all ? Infinity : options.limit);
    }
  });
}

function playing<Result>(
  { requests }: Incident,
  rounds: number,
  play: (onRequest: () => void) => Result,
): Promise<Result> {
  return withProgress((show) => {
    let done = 0;
    return Promise.resolve(
      play(() => ++done % 1000 === 0 && show(`${bar(done, requests.length * rounds)} Replaying`)),
    );
  });
}
