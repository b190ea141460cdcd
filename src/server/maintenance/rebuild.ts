import { type ProgressListener, rebuildViews } from '../../../projections/rebuild.js';
import { keepHeapSmall } from '../heap.js';
import { withStorage } from './with-storage.js';

/** A rebuild holds little but the pages under way, so 50 MB more saves a sixth of its work in collections. */
const HEAP_GROWTH_PERCENT = 200;

/** Gives the number of events that the new views hold. */
export function rebuild(environment: NodeJS.ProcessEnv, onProgress: ProgressListener): Promise<number> {
  return withStorage(environment, (storage) => {
    keepHeapSmall(HEAP_GROWTH_PERCENT);
    return rebuildViews(storage, onProgress);
  });
}
