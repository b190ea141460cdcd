import { type Command, Option } from 'commander';
import { Shiplock } from '../client/shiplock.js';
import { CliError } from './exit.js';
import { findToken, type RenewedToken } from './find-token.js';
import { repeatable, seconds } from './options.js';

const DEFAULT_URL = 'http://127.0.0.1:7400';

export interface ConnectOptions {
  readonly url?: string;
  readonly header?: readonly string[];
  readonly retryFor: number;
  readonly json?: boolean;
}

interface ConnectionDefaults {
  readonly patient?: boolean;
  readonly json?: boolean;
  readonly retrySeconds?: number;
}

/** Adds the options that `connect` reads. The token has none, since any user can see a command line. */
export function withConnection(
  command: Command,
  // A deploy should outlast a blip; a person who asks a question wants to hear of one.
  { patient = false, json = true, retrySeconds = patient ? 5 : 1 }: ConnectionDefaults = {},
): Command {
  if (json) command.option('--json', 'print JSON');
  return command
    .addOption(
      new Option('--url <url>', `the server, by default ${DEFAULT_URL}`)
        .env('SHIPLOCK_URL')
        .helpGroup('Connection:'),
    )
    .addOption(
      new Option(
        '--header <header>',
        '"Name: value" for a gateway; put secret ones in SHIPLOCK_HEADERS, one a line',
      )
        .argParser(repeatable((line) => [line]))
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

export interface Credentials<Token = string | RenewedToken> {
  readonly url: string;
  readonly token: Token;
  readonly headers: Record<string, string>;
}

export function connect(options: ConnectOptions): Shiplock {
  return new Shiplock({ ...credentials(options), retryMs: options.retryFor * 1000 });
}

/** With this token, whatever other commands would use. */
export function connectAs(token: string, options: ConnectOptions): Shiplock {
  const retryMs = options.retryFor * 1000;
  return new Shiplock({ url: serverUrl(options), token, headers: extraHeaders(options), retryMs });
}

/** The server that has the embedded store was started with these variables, so its port is among them. */
export function connectToEmbeddedServer(options: ConnectOptions): Shiplock {
  const port = Number(process.env.SHIPLOCK_PORT);
  return connect(port ? { ...options, url: `http://127.0.0.1:${port}` } : options);
}

export function serverUrl(options: ConnectOptions): string {
  const url = options.url || DEFAULT_URL;
  if (!/^https?:/i.test(url) || !URL.canParse(url)) {
    throw new CliError('SHIPLOCK_URL or --url must look like https://shiplock.example.com.');
  }
  return url;
}

export function credentials(options: ConnectOptions): Credentials {
  const url = serverUrl(options);
  const headers = extraHeaders(options);
  return { url, token: findToken(url, headers), headers };
}

/** For the process that reports a result if this one dies. The token that got the claim still does after it expires. */
export function guardCredentials(options: ConnectOptions): Credentials<string> {
  const { token, ...server } = credentials(options);
  return { ...server, token: typeof token === 'string' ? token : token.latest };
}

/** Commander does not parse them, because its complaint would repeat the secret. */
function extraHeaders({ header = [] }: ConnectOptions): Record<string, string> {
  const lines = [
    ...(process.env.SHIPLOCK_HEADERS ?? '').split('\n').filter((line) => line.trim()),
    ...header,
  ];
  return Object.fromEntries(
    lines.map((line) => {
      const colon = line.indexOf(':');
      if (colon < 0)
        throw new CliError('--header and each line of SHIPLOCK_HEADERS must look like "Name: value".');
      return [line.slice(0, colon).trim(), line.slice(colon + 1)];
    }),
  );
}
