import { randomUUID } from 'node:crypto';
import { lstat, open, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { StoredEvent } from '../event-store.js';
import { isRecoveryDue } from '../loss/history-record.js';
import type { Storage } from '../open-storage.js';
import { holdsEvents, readWholeLog } from '../whole-log.js';
import { readCredentials } from './credentials.js';
import { encodeBackup } from './format.js';

export interface BackupOptions {
  /** Allows an existing file to be replaced. */
  readonly force?: boolean | undefined;
  readonly signal?: AbortSignal;
  readonly onProgress?: (events: number) => void;
}

/** Writes the whole log to a stream or to the file at a path, and returns the number of events. */
export async function writeBackup(
  { store, database, description }: Storage,
  target: string | Writable,
  { force = false, signal, onProgress }: BackupOptions = {},
): Promise<number> {
  // Most likely the settings are wrong, and an empty backup would only be found out when it is needed.
  if (!(await holdsEvents(store)))
    throw new Error(`There is nothing to back up: ${description} holds no events.`);

  let count = 0;
  async function* pages(): AsyncIterable<readonly StoredEvent[]> {
    for await (const events of readWholeLog(store, signal)) {
      yield events;
      count += events.length;
      onProgress?.(count);
    }
  }
  const text = encodeBackup(pages(), await isRecoveryDue(database), await readCredentials(database));
  if (typeof target === 'string') await writeWholeFile(target, text, force);
  else await pipeline(text, target);
  return count;
}

/** The file takes its name only once it is complete and on disk. */
async function writeWholeFile(path: string, text: AsyncIterable<string>, force: boolean): Promise<void> {
  const existing = await lstat(path).catch(() => undefined);
  if (existing && !existing.isFile()) throw new Error(`${path} is not a plain file. Name a file, or "-".`);
  if (existing && !force) throw new Error(`${path} already exists. Choose another name, or add --force.`);

  const draft = `${path}.${randomUUID().slice(0, 8)}.partial`;
  const file = await open(draft, 'wx', 0o600).catch((cause: NodeJS.ErrnoException) => {
    throw new Error(`Cannot write to the folder ${dirname(path)} (${cause.code}).`, { cause });
  });
  try {
    for await (const chunk of text) await file.writeFile(chunk);
    await file.sync();
    await file.close();
    await rename(draft, path);
  } finally {
    await file.close();
    await rm(draft, { force: true });
  }
}
