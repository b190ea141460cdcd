import type { Clock } from '../../src/runtime/clock.js';
import { type Server, startServer, type Substitutes } from '../../src/server/server.js';
import { readSettings } from '../../src/server/settings.js';
import { EventStore } from '../../src/store/event-store.js';
import type { StorageSettings } from '../../src/store/open-storage.js';
import { Api } from './api.js';
import { createTestStorage } from './database.js';
import { ManualClock } from './manual-clock.js';
import { serverVariables } from './process.js';

export interface Replica extends Server {
  readonly api: Api;
}

/** A server in this process, on a free port. `variables` are more `SHIPLOCK_*` settings. */
export async function startReplica(
  storage: StorageSettings,
  substitutes: Substitutes = {},
  variables: Record<string, string> = {},
): Promise<Replica> {
  const settings = readSettings({ ...serverVariables(storage), SHIPLOCK_LOG_LEVEL: 'silent', ...variables });
  const server = await startServer(settings, substitutes);
  return { ...server, api: new Api(server.url) };
}

/**
 * Replicas on one new store and one manual clock, for the enclosing file or `describe`. More than one needs
 * `describeWithPostgres`. Tests keep apart by using `newProject()`.
 */
export function useReplicas({ count = 1, realTime = false, variables = {} as Record<string, string> } = {}) {
  const fixture = {
    clock: new ManualClock(),
    replicas: [] as Replica[],
    storage: undefined as unknown as StorageSettings,
    get api() {
      return fixture.replicas[0]!.api;
    },
    storeOf: (index = 0) => fixture.replicas[index]!.app.get(EventStore),
    /** The API of replica `index`, counting round. */
    via: (index: number) => fixture.replicas[index % count]!.api,
    async restart(index = 0) {
      await fixture.replicas[index]!.stop();
      fixture.replicas[index] = await start();
    },
  };
  const start = () =>
    startReplica(fixture.storage, { clock: realTime ? undefined : (fixture.clock as Clock) }, variables);
  let drop: (() => Promise<void>) | undefined;

  beforeAll(async () => {
    ({ settings: fixture.storage, drop } = await createTestStorage());
    fixture.replicas = await Promise.all(Array.from({ length: count }, start));
  }, 90_000);

  afterAll(async () => {
    await Promise.all(fixture.replicas.map((replica) => replica.stop()));
    await drop?.();
  });
  return fixture;
}
