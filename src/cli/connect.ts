import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import envPaths from 'env-paths';
import { Shiplock } from '../client/shiplock.js';
import { CliError, EXIT } from './exit.js';
import { nodeTransport } from './node-transport.js';
import { seconds } from './options.js';

const DEFAULT_URL = 'http://127.0.0.1:7400';

export interface ConnectOptions {
  readonly url?: string;
  readonly retryFor: number;
  readonly json?: boolean;
}

/** Adds the options that `connect` reads. The token has none, since any user can see a command line. */
export function withConnection(command: Command, { patient = false, json = true } = {}): Command {
  // A deploy should outlast a blip; a person who asks a question wants to hear of one.
  const retrySeconds = patient ? 5 : 1;
  if (json) command.option('--json', 'print JSON');
  return command
    .addOption(
      new Option('--url <url>', `the server, by default ${DEFAULT_URL}`)
        .env('SHIPLOCK_URL')
        .helpGroup('Connection:'),
    )
    .addOption(
      new Option('--retry-for <duration>', 'how long to keep trying a server that is unavailable')
        .env('SHIPLOCK_RETRY_FOR')
        .argParser(seconds)
        .default(retrySeconds, `${retrySeconds}s`)
        .helpGroup('Connection:'),
    );
}

export interface Credentials {
  readonly url: string;
  readonly token: string;
}

export function connect(options: ConnectOptions): Shiplock {
  return new Shiplock({
    ...credentials(options),
    retryMs: options.retryFor * 1000,
    transport: nodeTransport,
  });
}

export function credentials(options: ConnectOptions): Credentials {
  const url = options.url || DEFAULT_URL;
  if (!/^https?:/i.test(url) || !URL.canParse(url)) {
    throw new CliError('SHIPLOCK_URL or --url must look like https://shiplock.example.com.');
  }
  return { url, token: process.env.SHIPLOCK_TOKEN || localAdminToken(new URL(url)) };
}

/** The token that a server on this machine wrote at its first start. It never leaves the machine. */
function localAdminToken({ hostname, origin }: URL): string {
  if (!/^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)) {
    throw new CliError(`Set SHIPLOCK_TOKEN to an API token of ${origin}.`, EXIT.unauthorised);
  }
  const file = join(
    process.env.SHIPLOCK_DATA_DIR || envPaths('shiplock', { suffix: '' }).data,
    'admin-token',
  );
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new CliError(
      `No API token: set SHIPLOCK_TOKEN, or start \`shiplock serve\`, which writes ${file} (${code}).`,
      EXIT.unauthorised,
    );
  }
}
