import { openStorage, type Storage } from '../../store/open-storage.js';
import { keepHeapSmall } from '../heap.js';
import { readSettings } from '../settings.js';

/** Opens the storage that `shiplock serve` would use with these variables, for the length of `work`. */
export async function withStorage<Result>(
  environment: NodeJS.ProcessEnv,
  work: (storage: Storage) => Promise<Result>,
): Promise<Result> {
  keepHeapSmall();
  const storage = await openStorage(readSettings(environment));
  try {
    return await work(storage);
  } finally {
    await storage.close();
  }
}
