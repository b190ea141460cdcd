import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseJson } from '../client/connection.js';
import type { Kind, Metadata, OnConflict, PublishBody, RollbackBody } from '../client/index.js';
import type { ConnectOptions } from './connect.js';
import { CliError } from './exit.js';
import { environmentOption, isDeploymentId, KINDS, ON_CONFLICT, seconds, wholeNumber } from './options.js';
import { completeOrigin, counterOfCi, type Origin } from './origin.js';

export interface RequestOptions extends ConnectOptions, Origin {
  readonly environment: string;
  readonly slug?: string;
  readonly metadata?: Metadata;
  readonly onConflict?: OnConflict;
  readonly override?: string;
  readonly lease?: number;
  readonly maxRun?: number;
  readonly holdOnAbandon?: boolean;
  readonly holdOnFailure?: boolean;
  readonly from?: string;
  readonly follow?: boolean;
  readonly kind?: Kind;
  readonly sequence?: number;
  readonly counter?: string;
  readonly debounce?: number;
  readonly to?: string;
  readonly reason?: string;
}

function jsonObject(text: string): unknown {
  const value = parseJson(text);
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value;
  throw new InvalidArgumentError('Give a JSON object.');
}

/** What a publish and a rollback share. */
export function withRequestOptions(command: Command): Command {
  return command
    .addOption(environmentOption())
    .optionsGroup('What and who (by default from CI or git):')
    .option('--actor <name>', 'who is deploying')
    .option('--run-url <url>', 'where its logs are')
    .option('--source <name>', 'where the request comes from')
    .option('--slug <slug>', 'a link name, unique across projects')
    .option('--metadata <json>', 'a JSON object of your own', jsonObject)
    .optionsGroup('Rules:')
    .addOption(
      new Option('--on-conflict <policy>', 'what to do when the environment is busy').choices(ON_CONFLICT),
    )
    .option('--lease <duration>', 'how long its holder may be silent', seconds)
    .option('--max-run <duration>', 'ask it to stop after this long', seconds)
    .option('--hold-on-abandon', 'if it is abandoned, keep the environment frozen')
    .option('--hold-on-failure', 'if it fails, keep the environment frozen')
    .option('--override <reason>', 'for admins: let this one request pass freezes, the order and policies')
    .optionsGroup('Options:');
}

/** What only a publish has. */
export function withPublishOptions(command: Command): Command {
  return command
    .option('--version <version>', 'what is deployed; by default the commit')
    .addOption(
      new Option(
        '--from <environment>',
        'promote: deploy the version and metadata that are live there',
      ).conflicts('metadata'),
    )
    .optionsGroup('Rules:')
    .addOption(
      new Option('--kind <kind>', 'a task leaves what is live, a destroy clears it and needs -e').choices(
        KINDS,
      ),
    )
    .option('--sequence <number>', 'a pipeline number: an older one is refused', wholeNumber(0))
    .option(
      '--counter <name>',
      "what numbers --sequence; by default the CI workflow, if the number is its run's",
    )
    .option('--debounce <duration>', 'with latest or cancel: wait this long for newer requests', seconds)
    .optionsGroup('Options:')
    .hook('preAction', requireEnvironmentToDestroy);
}

function requireEnvironmentToDestroy(command: Command): void {
  if (
    command.getOptionValue('kind') === 'destroy' &&
    command.getOptionValueSource('environment') === 'default'
  )
    throw new CliError('--kind destroy needs -e, to name the environment that it tears down.');
}

/** What only a rollback has. */
export function withRollbackTarget(command: Command): Command {
  return command
    .option(
      '--to <id-or-version>',
      'an earlier success to roll back to; by default the one that `status` shows',
    )
    .option('--reason <text>', 'why it rolls back, for the audit log');
}

function rules({
  slug,
  metadata,
  onConflict,
  override,
  lease,
  maxRun,
  holdOnAbandon,
  holdOnFailure,
}: RequestOptions): RollbackBody {
  return {
    slug,
    metadata,
    onConflict,
    override,
    holdOnAbandon,
    holdOnFailure,
    leaseSeconds: lease,
    maxRunSeconds: maxRun,
  };
}

export async function publishBody(options: RequestOptions): Promise<PublishBody> {
  const { kind, sequence, debounce, from } = options;
  const counter = options.counter ?? counterOfCi(sequence, process.env);
  // What is promoted is the other environment's version, and not the commit that happens to be checked out here.
  const origin =
    from === undefined
      ? await completeOrigin(options)
      : { ...(await completeOrigin({ ...options, version: '' })), version: options.version };
  return {
    ...origin,
    ...rules(options),
    from,
    kind,
    sequence,
    counter,
    debounceSeconds: debounce,
  };
}

export async function rollbackBody(options: RequestOptions): Promise<RollbackBody> {
  // The version is the target's, so git need not be asked.
  const { version, ...origin } = await completeOrigin({ ...options, version: '' });
  const { to, reason } = options;
  const target = to !== undefined && isDeploymentId(to) ? { to } : { toVersion: to };
  return { ...origin, ...rules(options), ...target, reason };
}
