import { resolve } from 'node:path';
import envPaths from 'env-paths';
import { z } from 'zod';
import { type Config, loadConfig } from '../config/config.js';
import { isLoopback } from '../config/fields.js';
import { YamlError } from '../config/read-yaml.js';
import { LIMITS, queryNumber } from '../contract/index.js';
import { type DeliverySettings, DeliveryVariables } from './delivery/settings.js';

/** A fault that the operator can mend; its message is one line that says how. */
export class StartError extends Error {
  override readonly name = 'StartError';
}

const Variables = z
  .object({
    SHIPLOCK_HOST: z.string().default('127.0.0.1'),
    SHIPLOCK_PORT: queryNumber(0, 65535).default(7400),
    SHIPLOCK_DATA_DIR: z.string().default(() => envPaths('shiplock', { suffix: '' }).data),
    SHIPLOCK_CONFIG: z.string().optional(),
    SHIPLOCK_DATABASE_URL: z
      .string()
      .regex(/^postgres(ql)?:\/\//, 'must start with postgres:// or postgresql://')
      .optional(),
    SHIPLOCK_EVENTSTORE_URL: z.string().optional(),
    SHIPLOCK_ADMIN_TOKEN: z
      .string()
      .regex(/^[!-~]+$/, 'may hold only printable ASCII characters, and no spaces')
      .optional(),
    SHIPLOCK_LEASE_SECONDS: queryNumber(1, LIMITS.leaseSeconds).default(300),
    SHIPLOCK_PUBLISH_RATE: queryNumber(0, 1_000_000).default(200),
    SHIPLOCK_LOG_DAYS: queryNumber(1, 3650).default(30),
    SHIPLOCK_LOG_LEVEL: z
      .enum(['debug', 'info', 'warn', 'error', 'silent'], 'must be debug, info, warn, error or silent')
      .default('info'),
  })
  .refine((set) => !set.SHIPLOCK_EVENTSTORE_URL || set.SHIPLOCK_DATABASE_URL, {
    path: ['SHIPLOCK_DATABASE_URL'],
    error: 'must be set along with SHIPLOCK_EVENTSTORE_URL, because the views live in PostgreSQL',
  })
  .refine((set) => isLoopback(set.SHIPLOCK_HOST) || (set.SHIPLOCK_ADMIN_TOKEN?.length ?? 16) >= 16, {
    path: ['SHIPLOCK_ADMIN_TOKEN'],
    error:
      'must be at least 16 characters when other machines can reach the server; try "openssl rand -hex 32"',
  });

export abstract class Settings {
  abstract readonly host: string;
  abstract readonly port: number;
  abstract readonly dataDir: string;
  abstract readonly databaseUrl?: string;
  abstract readonly eventStoreUrl?: string;
  abstract readonly adminToken?: string;
  abstract readonly leaseSeconds: number;
  /** Publishes per token, project and second on each replica; 0 is no limit. */
  abstract readonly publishRate: number;
  /** How long the logs of deployments are kept. */
  abstract readonly logDays: number;
  abstract readonly logLevel: string;
  abstract readonly delivery: DeliverySettings;
  /** Only a start reads the file, so a backup or a restore needs neither it nor its secrets. */
  abstract readonly loadConfig: () => Config;
}

/** Reads variables as a shell or a compose file leaves them: an empty one is unset, and stray spaces do not count. */
function readVariables<Schema extends z.ZodType>(
  schema: Schema,
  environment: NodeJS.ProcessEnv,
): z.output<Schema> {
  const trimmed = Object.entries(environment).map(([name, value]) => [name, value?.trim() || undefined]);
  const parsed = schema.safeParse(Object.fromEntries(trimmed));
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new StartError(`${String(issue?.path[0])} ${issue?.message}.`);
}

export function readSettings(environment: NodeJS.ProcessEnv): Settings {
  const set = readVariables(Variables, environment);
  return {
    host: set.SHIPLOCK_HOST,
    port: set.SHIPLOCK_PORT,
    dataDir: resolve(set.SHIPLOCK_DATA_DIR),
    databaseUrl: set.SHIPLOCK_DATABASE_URL,
    eventStoreUrl: set.SHIPLOCK_EVENTSTORE_URL,
    adminToken: set.SHIPLOCK_ADMIN_TOKEN,
    leaseSeconds: set.SHIPLOCK_LEASE_SECONDS,
    publishRate: set.SHIPLOCK_PUBLISH_RATE,
    logDays: set.SHIPLOCK_LOG_DAYS,
    logLevel: set.SHIPLOCK_LOG_LEVEL,
    delivery: readVariables(DeliveryVariables, environment),
    loadConfig: () => {
      try {
        return loadConfig(set.SHIPLOCK_CONFIG, environment);
      } catch (error) {
        throw error instanceof YamlError ? new StartError(error.message) : error;
      }
    },
  };
}
