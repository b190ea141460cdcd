import { openStorage, type Storage } from '../../store/open-storage.js';
import type { ReadingOptions } from '../../store/postgres/postgres-event-store.js';
import { keepHeapSmall } from '../lifecycle/heap.js';
import { readSettings } from '../settings.js';

/** Opens the storage that `shiplock serve` would use with these variables, for the length of `work`. */
export async function withStorage<Result>(
  environment: NodeJS.ProcessEnv,
  work: (storage: Storage) => Promise<Result>,
  options?: ReadingOptions,
): Promise<Result> {
  keepHeapSmall();
  const storage = await openStorage(readSettings(environment), options);
  try {
    return await work(storage);
  } finally {
    await storage.close();
  }
}
