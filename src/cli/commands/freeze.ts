import { type Command, InvalidArgumentError, Option } from 'commander';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { freezePeriod, place } from '../describe.js';
import { CliError } from '../exit.js';
import { futureTime, withExamples } from '../options.js';
import { printResult, shellWord } from '../output.js';

interface Period {
  readonly from: string;
  readonly until: string;
}

interface Options extends ConnectOptions, Partial<Period> {
  readonly reason: string;
  readonly project?: string;
  readonly environment?: string;
  readonly allowRollbacks?: boolean;
  readonly weekly?: Period;
  readonly timeZone?: string;
}

function weeklyPeriod(text: string): Period {
  const [from, until, ...rest] = text.split('-');
  if (!from || !until || rest.length > 0)
    throw new InvalidArgumentError('Give two times, as in "fri 16:00-mon 08:00".');
  return { from, until };
}

/** A freeze has one pattern, so it can stand for a token's whole scope only if that is one pattern too. */
function wholeScope(patterns: readonly string[] | null, option: string): string {
  if (!patterns || patterns.includes('*')) return '*';
  if (patterns.length === 1) return patterns[0]!;
  const choices = patterns.map((pattern) => `${option} ${shellWord(pattern)}`).join(' or ');
  throw new CliError(`This token has several patterns, and a freeze takes one. Add ${choices}.`);
}

export function define(command: Command): void {
  command
    .argument('<name>', 'the name of the freeze; using one again replaces that freeze')
    .requiredOption('--reason <text>', 'what refused callers are told')
    .option(
      '-p, --project <pattern>',
      'a name, or a pattern with *; by default all that the token may deploy',
    )
    .option('-e, --environment <pattern>', 'as --project')
    .option('--allow-rollbacks', 'let rollbacks pass')
    .option('--from <time>', 'an ISO 8601 time, or a time from now such as 2h', futureTime)
    .option('--until <time>', 'as --from; by default, until it is lifted', futureTime)
    .addOption(
      new Option('--weekly <window>', 'such as "fri 16:00-mon 08:00"')
        .argParser(weeklyPeriod)
        .conflicts(['from', 'until']),
    )
    .option('--time-zone <zone>', 'the zone of --weekly, such as Europe/Berlin');
  withExamples(
    command,
    'shiplock freeze incident -p shop -e production --until 2h --allow-rollbacks --reason "checkout is down"',
    'shiplock freeze weekend --weekly "fri 16:00-mon 08:00" --time-zone Europe/Berlin --reason "no one is on call"',
  );
  withConnection(command).action(async (name: string, options: Options) => {
    const { reason, from, until, timeZone, allowRollbacks } = options;
    if (!options.weekly !== !timeZone) throw new CliError('--weekly and --time-zone go together.');
    const weekly = options.weekly && { ...options.weekly, timeZone: timeZone! };
    const shiplock = connect(options);
    const { projects, environments } = await shiplock.whoami();
    const freeze = await shiplock.setFreeze(name, {
      reason,
      project: options.project ?? wholeScope(projects, '--project'),
      environment: options.environment ?? wholeScope(environments, '--environment'),
      allowRollbacks,
      from,
      until,
      weekly,
    });
    const state = freeze.active ? 'in force' : 'scheduled';
    printResult(
      { freeze },
      options,
      `Freeze ${freeze.name} is ${state} for ${place(freeze)}, ${freezePeriod(freeze)}.`,
    );
  });
}
