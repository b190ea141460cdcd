import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { freePort } from '../../test/support/postgres-server.js';
import type { Variables } from '../../test/support/process.js';
import { type Connection, field } from '../connection.js';
import type { Program, Stage } from '../stage.js';
import { type Contender, REQUEST } from './contender.js';

const THIS_CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
const TOKEN = 'admin-token-for-the-benchmark';

export interface Claim {
  readonly path: string;
  readonly claimToken: string;
}

export interface Shiplock extends Contender {
  readonly token: string;
  readonly checkout: string;
  readonly program: Program;
  /** What its local commands and clients need. */
  readonly variables: Variables;
  settle(): Promise<unknown>;
}

export async function publish(
  connection: Connection,
  project: string,
  { environment = 'production', body = {}, expected = 201, headers = '' } = {},
): Promise<Claim> {
  const answer = await connection.post(
    `/v1/projects/${project}/environments/${environment}/publish`,
    { ...REQUEST, ...body },
    expected,
    headers,
  );
  return {
    path: `/v1/projects/${project}/deployments/${field(answer, 'id')}`,
    claimToken: field(answer, 'claimToken'),
  };
}

export function heartbeat(connection: Connection, { path, claimToken }: Claim): Promise<string> {
  return connection.post(`${path}/heartbeat`, { claimToken }, 200);
}

export function complete(
  connection: Connection,
  { path, claimToken }: Claim,
  outcome = 'succeeded',
): Promise<string> {
  return connection.post(`${path}/complete`, { claimToken, outcome }, 200);
}

export async function cycle(
  connection: Connection,
  project: string,
  options?: Parameters<typeof publish>[2],
): Promise<void> {
  const claim = await publish(connection, project, options);
  await heartbeat(connection, claim);
  await complete(connection, claim);
}

export function lose(connection: Connection, project: string): Promise<string> {
  return connection.post(`/v1/projects/${project}/environments/production/publish`, REQUEST, 409);
}

/** `shiplock serve` with its defaults, but for the rate limit. Without a database in `storage` it is embedded. */
export async function startShiplock(
  stage: Stage,
  storage: Variables,
  name = 'Shiplock',
  checkout = THIS_CHECKOUT,
): Promise<Shiplock> {
  const port = String(await freePort());
  const url = `http://127.0.0.1:${port}`;
  const variables = {
    SHIPLOCK_DATA_DIR: stage.newFolder(),
    ...storage,
    SHIPLOCK_URL: url,
    SHIPLOCK_TOKEN: TOKEN,
  };
  const program = stage.spawn(process.execPath, [`${checkout}/dist/src/cli/main.js`, 'serve'], {
    ...variables,
    SHIPLOCK_PORT: port,
    SHIPLOCK_ADMIN_TOKEN: TOKEN,
    SHIPLOCK_PUBLISH_RATE: '0',
  });
  // It is ready when its views are level with the log.
  const settle = (): Promise<void> => stage.untilServing(`${url}/readyz`, program);
  await settle();
  return { name, url, token: TOKEN, checkout, program, variables, settle, cycle, hold: publish, lose };
}

export async function newPostgres(stage: Stage): Promise<Variables> {
  return { SHIPLOCK_DATABASE_URL: await stage.newDatabase() };
}

export const MODE = process.env.BENCH_MODE ?? 'postgres';

/** An empty store of the kind that `BENCH_MODE` names. */
export async function newStorage(stage: Stage): Promise<Variables> {
  if (MODE === 'postgres') return newPostgres(stage);
  if (MODE === 'eventstoredb') return newEventStore(stage);
  if (MODE === 'embedded') return { SHIPLOCK_DATA_DIR: stage.newFolder() };
  throw new Error('BENCH_MODE must be postgres, embedded or eventstoredb.');
}

/** A store of its own on the server in `BENCH_EVENTSTORE_URL`. */
export async function newEventStore(stage: Stage): Promise<Variables> {
  const url = new URL(process.env.BENCH_EVENTSTORE_URL ?? '');
  url.searchParams.set('namespace', `bench-${randomUUID().slice(0, 8)}`);
  return { ...(await newPostgres(stage)), SHIPLOCK_EVENTSTORE_URL: url.href };
}
