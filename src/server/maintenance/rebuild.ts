import { type ProgressListener, rebuildViews } from '../../../projections/rebuild.js';
import { readCheckpoint } from '../../../projections/schema.js';
import { VIEWS } from '../../../projections/view.js';
import { keepHeapSmall } from '../lifecycle/heap.js';
import { withStorage } from './with-storage.js';

/** A rebuild holds little but the pages under way, so 50 MB more saves a sixth of its work in collections. */
const HEAP_GROWTH_PERCENT = 200;

/** Gives the number of events that the new views hold. It fails if any could not be folded. */
export function rebuild(environment: NodeJS.ProcessEnv, onProgress: ProgressListener): Promise<number> {
  return withStorage(environment, async (storage) => {
    keepHeapSmall(HEAP_GROWTH_PERCENT);
    const events = await rebuildViews(storage, onProgress);
    const { quarantine } = await readCheckpoint(storage.database, VIEWS);
    const causes = Object.entries(quarantine).map(
      ([stream, cause]) => `${stream} stays quarantined. ${cause}`,
    );
    if (causes.length > 0)
      throw new Error(`The views were rebuilt, but the stream ${causes.join(' The stream ')}`);
    return events;
  });
}
