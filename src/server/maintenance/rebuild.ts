import { type ProgressListener, rebuildViews } from '../../../projections/rebuild.js';
import { readCheckpoint } from '../../../projections/schema.js';
import { VIEWS } from '../../../projections/view.js';
import { withStorage } from './with-storage.js';

/** Gives the number of events that the new views hold. It fails if any could not be folded. */
export function rebuild(environment: NodeJS.ProcessEnv, onProgress: ProgressListener): Promise<number> {
  return withStorage(environment, async (storage) => {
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
