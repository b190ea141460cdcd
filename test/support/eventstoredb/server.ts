import { randomUUID } from 'node:crypto';

const KURRENTDB_IMAGE = 'kurrentplatform/kurrentdb:26.0.3';

export interface EventStoreServer {
  readonly name: string;
  readonly url: string;
  stop(): unknown;
}

/** A store of its own on the server at `url`. */
export function withNewNamespace(url: string): string {
  return `${url}${url.includes('?') ? '&' : '?'}namespace=test-${randomUUID()}`;
}

/** The server in SHIPLOCK_TEST_EVENTSTORE_URL, else one in Docker, else the stand-in. */
export async function findEventStoreServer(): Promise<EventStoreServer> {
  const url = process.env.SHIPLOCK_TEST_EVENTSTORE_URL;
  if (url) return { name: 'the server in SHIPLOCK_TEST_EVENTSTORE_URL', url, stop: () => {} };
  return (await containerServer()) ?? standInServer();
}

async function containerServer(): Promise<EventStoreServer | undefined> {
  const { GenericContainer, getContainerRuntimeClient, Wait } = await import('testcontainers');
  if (!(await getContainerRuntimeClient().catch(() => undefined))) return undefined;
  const container = await new GenericContainer(KURRENTDB_IMAGE)
    .withEnvironment({ KURRENTDB_INSECURE: 'true', KURRENTDB_TELEMETRY_OPTOUT: 'true' })
    .withExposedPorts(2113)
    .withWaitStrategy(Wait.forHttp('/health/live', 2113))
    .start();
  return {
    name: `${KURRENTDB_IMAGE} in Docker`,
    url: `esdb://${container.getHost()}:${container.getMappedPort(2113)}?tls=false`,
    stop: () => container.stop(),
  };
}

async function standInServer(): Promise<EventStoreServer> {
  const { StandIn } = await import('./stand-in.js');
  const standIn = await new StandIn().start();
  return {
    name: 'a stand-in, not a real server (start Docker or set SHIPLOCK_TEST_EVENTSTORE_URL for one)',
    url: standIn.url,
    stop: () => standIn.stop(),
  };
}
