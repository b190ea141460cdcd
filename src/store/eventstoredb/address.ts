import { readFileSync } from 'node:fs';
import type { ChannelCredentialOptions, Credentials, EndPoint } from '@eventstore/db-client';
import { z } from 'zod';

/** What SHIPLOCK_EVENTSTORE_URL says. */
export interface Address {
  /** Names the store in messages. It never holds the password. */
  readonly label: string;
  readonly hosts: readonly [EndPoint, ...EndPoint[]];
  /** Whether to ask the hosts for the cluster's leader, instead of using the one host as it is. */
  readonly discover: boolean;
  readonly namespace: string;
  readonly connectionName: string;
  readonly tls: ChannelCredentialOptions;
  readonly credentials: Credentials | undefined;
}

const DEFAULT_PORT = 2113;
const URL_PARTS =
  /^(?:esdb|kurrentdb)(?<discover>\+discover)?:\/\/(?:(?<user>[^:@/?]+):(?<password>.*)@)?(?<hosts>[^@/?]+)\/?(?:\?(?<query>[^@]*))?$/i;
const HOST_PARTS = /^(?<address>[\w.-]+|\[[\da-f:.]+\])(?::(?<port>\d{1,5}))?$/i;

const pemFile = z.string().transform((path, context) => {
  try {
    return readFileSync(path);
  } catch (error) {
    context.addIssue(`cannot be read (${(error as Error).message})`);
    return z.NEVER;
  }
});

const optionSchemas = {
  // No dot, because a dot ends the namespace in a stream's name.
  namespace: z
    .string()
    .regex(/^[a-z0-9_-]{1,64}$/, 'must be 1 to 64 lower-case letters, digits, "-" or "_"')
    .default('default'),
  connectionName: z
    .string()
    .regex(/^[ -~]+$/, 'must be printable ASCII')
    .default('shiplock'),
  tls: z.stringbool('must be true or false').default(true),
  tlsVerifyCert: z.literal('true', 'cannot be turned off; name the authority in tlsCAFile').optional(),
  tlsCAFile: pemFile.optional(),
  userCertFile: pemFile.optional(),
  userKeyFile: pemFile.optional(),
};

/** Usual in connection strings, but the guarantees depend on Shiplock's own values. */
const IGNORED_OPTIONS = [
  'nodePreference',
  'defaultDeadline',
  'throwOnAppendFailure',
  'keepAliveInterval',
  'keepAliveTimeout',
  'gossipTimeout',
  'discoveryInterval',
  'maxDiscoverAttempts',
];

/** The client's own parser is not used: it prints the whole URL, password included, over an unknown option. */
export function parseAddress(url: string): Address {
  const parts = URL_PARTS.exec(url.trim())?.groups;
  if (!parts?.hosts) throw invalid('write it as esdb://[user:password@]host:port[,host:port][?tls=false]');
  const hosts = parts.hosts.split(',').map(parseHost) as [EndPoint, ...EndPoint[]];
  const options = parseOptions(parts.query ?? '');
  if (!options.userCertFile !== !options.userKeyFile)
    throw invalid('userCertFile and userKeyFile go together');
  return {
    label: `EventStoreDB at ${hosts.map(({ address, port }) => `${address}:${port}`).join(',')} (namespace "${options.namespace}")`,
    hosts,
    discover: parts.discover !== undefined || hosts.length > 1,
    namespace: options.namespace,
    connectionName: options.connectionName,
    tls: {
      insecure: !options.tls,
      rootCertificate: options.tlsCAFile,
      userCertFile: options.userCertFile,
      userKeyFile: options.userKeyFile,
    },
    credentials: parts.user
      ? { username: decode(parts.user), password: decode(parts.password ?? '') }
      : undefined,
  };
}

function parseHost(text: string): EndPoint {
  const parts = HOST_PARTS.exec(text.trim())?.groups;
  const port = Number(parts?.port ?? DEFAULT_PORT);
  // The text is not quoted: after a forgotten "@" it is the password.
  if (!parts?.address || port < 1 || port > 65_535)
    throw invalid('a host is not a name with an optional :port');
  return { address: parts.address, port };
}

function parseOptions(query: string): z.output<z.ZodObject<typeof optionSchemas>> {
  const names = Object.keys(optionSchemas);
  const given: Record<string, string> = {};
  for (const [key, value] of new URLSearchParams(query)) {
    const name = [...names, ...IGNORED_OPTIONS].find((known) => known.toLowerCase() === key.toLowerCase());
    if (!name) throw invalid(`"${key}" is not an option; there are ${names.join(', ')}`);
    given[name] = value;
  }
  const { data, error } = z.object(optionSchemas).safeParse(given);
  if (error) throw invalid(error.issues.map(({ path, message }) => `${path.join()} ${message}`).join('; '));
  return data;
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw invalid('write a "%" in the user or password as %25');
  }
}

function invalid(reason: string): Error {
  return new Error(`SHIPLOCK_EVENTSTORE_URL is not valid: ${reason}.`);
}
