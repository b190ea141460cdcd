import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Database } from '../../src/database/database.js';
import { verifyStorage } from '../../src/server/maintenance/verify.js';
import { restoreBackup } from '../../src/store/backup/restore-backup.js';
import { EventStore } from '../../src/store/event-store.js';
import type { StorageSettings } from '../../src/store/open-storage.js';
import { createTestStorage, type TestStorage } from '../support/database.js';
import { ManualClock } from '../support/manual-clock.js';
import { type Replica, startReplica } from '../support/replica.js';

/** The path of a file that a real server wrote, or that holds its answers at that moment. None may ever change. */
export const fixture = (name: string) => fileURLToPath(new URL(name, import.meta.url));

export const readFixture = (name: string) => JSON.parse(readFileSync(fixture(name), 'utf8'));

export const serveAt = (settings: StorageSettings, time: string) =>
  startReplica(settings, { clock: new ManualClock(Date.parse(time)) });

export async function verifyReplica({ app }: Replica) {
  return (await verifyStorage({ database: app.get(Database), store: app.get(EventStore) })).violations;
}

/** A server on this backup for the enclosing file, with its clock at the moment of the backup. */
export function useBackup(name: string, takenAt: string) {
  const restored = {} as { replica: Replica; store: EventStore };
  let storage: TestStorage;

  beforeAll(async () => {
    storage = await createTestStorage();
    await restoreBackup(storage.settings, fixture(name), { move: true });
    restored.replica = await serveAt(storage.settings, takenAt);
    restored.store = restored.replica.app.get(EventStore);
  }, 90_000);

  afterAll(async () => {
    await restored.replica.stop();
    await storage.drop();
  });
  return restored;
}
