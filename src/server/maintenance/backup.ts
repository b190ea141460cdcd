import type { Readable, Writable } from 'node:stream';
import { restoreBackup, type Restored, type RestoreOptions } from '../../store/backup/restore-backup.js';
import { writeBackup, type BackupOptions } from '../../store/backup/write-backup.js';
import { readSettings } from '../settings.js';
import { withStorage } from './with-storage.js';

export function backUp(
  environment: NodeJS.ProcessEnv,
  target: string | Writable,
  options: BackupOptions,
): Promise<{ events: number; description: string }> {
  return withStorage(
    environment,
    async (storage) => ({
      events: await writeBackup(storage, target, options),
      description: storage.description,
    }),
    { readsUnreplicated: true },
  );
}

export function restore(
  environment: NodeJS.ProcessEnv,
  source: string | Readable,
  options: RestoreOptions,
): Promise<Restored> {
  return restoreBackup(readSettings(environment), source, options);
}
