import { DataDirectoryInUseError } from '../../database/embedded/data-directory.js';
import { noteLoss } from '../../store/loss/history-record.js';
import { holdsEvents } from '../../store/whole-log.js';
import { withStorage } from './with-storage.js';

/**
 * Notes a loss in the store, for running replicas or the next to start, and gives the store's description.
 * Gives nothing if an embedded server has the store open, and so must be asked instead.
 */
export async function requestRecovery(
  environment: NodeJS.ProcessEnv,
  reason: string,
): Promise<string | undefined> {
  try {
    return await withStorage(
      environment,
      async ({ database, store, description }) => {
        // Most likely the settings are wrong, and the operator would think that the real store is safe.
        if (!(await holdsEvents(store)))
          throw new Error(
            `${description} holds no events. Set the server's variables, or give --url to ask a running server.`,
          );
        await noteLoss(database, { cause: 'operator', detail: reason });
        return description;
      },
      { readsUnreplicated: true },
    );
  } catch (error) {
    if (error instanceof DataDirectoryInUseError) return undefined;
    throw error;
  }
}
