import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Kind, OnConflict } from '../client/index.js';

export const KINDS: readonly Kind[] = ['deploy', 'task', 'destroy'];
export const ON_CONFLICT: readonly OnConflict[] = ['reject', 'queue', 'latest', 'cancel'];

const SECONDS_IN = { '': 1, s: 1, m: 60, h: 3600, d: 86_400 } as const;
const DURATION = /^(\d{1,8})([smhd]?)$/;

/** `90`, `90s`, `5m`, `2h` or `7d`, in seconds. */
export function seconds(text: string): number {
  const [, amount, unit] = DURATION.exec(text) ?? [];
  if (!amount) throw new InvalidArgumentError('Give whole seconds, or a duration such as 90s, 5m, 2h or 7d.');
  return Number(amount) * SECONDS_IN[unit as keyof typeof SECONDS_IN];
}

export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least}.`);
  };
}

/** A duration with a unit counts from now. The server judges anything else as an ISO 8601 time. */
function time(direction: 1 | -1): (text: string) => string {
  return (text) => {
    if (!DURATION.exec(text)?.[2]) return text;
    return new Date(Date.now() + direction * 1000 * seconds(text)).toISOString();
  };
}

export const pastTime = time(-1);
export const futureTime = time(1);

const repeatableParsers = new WeakSet<object>();

/** The parser of an option that may be given several times. The option's value is all that `parse` gave. */
export function repeatable<Item>(
  parse: (text: string) => Item[],
): (text: string, earlier?: Item[]) => Item[] {
  const collect = (text: string, earlier: Item[] = []): Item[] => [...earlier, ...parse(text)];
  repeatableParsers.add(collect);
  return collect;
}

/** For an option that may be repeated or hold commas. */
export const list = repeatable((text) => text.split(','));

/** Commander keeps only the last value of an option, so `freeze -p a -p b` would leave `a` open without a word. */
export function refuseRepeatedOptions(command: Command): void {
  for (const option of command.options) {
    const takesValue = option.required || option.optional;
    if (!takesValue || option.variadic || (option.parseArg && repeatableParsers.has(option.parseArg)))
      continue;
    let given = false;
    command.on(`option:${option.name()}`, () => {
      if (given) command.error(`option '${option.flags}' takes one value, but was given more than once`);
      given = true;
    });
  }
  command.commands.forEach(refuseRepeatedOptions);
}

/** Tells an id from a version or a project's name, where an argument can be either. */
export function isDeploymentId(text: string): boolean {
  return /^dep_[0-9a-z]{20,}$/.test(text);
}

export function environmentOption(): Option {
  return new Option('-e, --environment <name>', 'the environment').default('production');
}

export function withExamples(command: Command, ...examples: string[]): Command {
  return command.addHelpText('after', `\nExamples:\n${examples.map((line) => `  ${line}`).join('\n')}`);
}

export function withPatterns(command: Command): Command {
  return command
    .argument('[project]', 'a name, or a pattern with *')
    .option('-e, --environment <pattern>', 'a name, or a pattern with *');
}

export interface HistoryOptions {
  readonly environment?: string;
  readonly actor?: string;
  readonly since?: string;
  readonly until?: string;
  readonly limit?: number;
  readonly all?: boolean;
}

/** The filters that the lists of deployments and of events share. */
export function withHistoryFilters(command: Command): Command {
  return withPatterns(command)
    .option('--actor <actor>', 'only this actor')
    .option('--since <time>', 'an ISO 8601 time, or a time ago such as 2h', pastTime)
    .option('--until <time>', 'as --since', pastTime)
    .option('-n, --limit <count>', 'at most this many', wholeNumber(1))
    .addOption(new Option('--all', 'no limit').conflicts('limit'));
}

export function historyQuery(
  project: string | undefined,
  { environment, actor, since, until, limit, all }: HistoryOptions,
  defaultLimit: number | undefined,
): Omit<HistoryOptions, 'all'> & { project?: string } {
  return { project, environment, actor, since, until, limit: all ? undefined : (limit ?? defaultLimit) };
}
