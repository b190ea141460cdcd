import { type ProgressListener, rebuildViews } from '../../../projections/rebuild.js';
import { withStorage } from './with-storage.js';

/** Gives the number of events that the new views hold. */
export function rebuild(environment: NodeJS.ProcessEnv, onProgress: ProgressListener): Promise<number> {
  return withStorage(environment, (storage) => rebuildViews(storage, onProgress));
}
