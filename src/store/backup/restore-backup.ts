import { randomUUID } from 'node:crypto';
import { open, rm, writeFile, type FileHandle } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { type Loss, noteLoss } from '../loss/history-record.js';
import { openStorage, type StorageSettings } from '../open-storage.js';
import { inBatches, type Batches } from './batches.js';
import { type BackupRow, writeCredentials } from './credentials.js';
import { decodeBackup } from './format.js';

const RESTORED: Loss = { cause: 'restored', detail: 'The log was restored from a backup.' };

export interface RestoreOptions {
  /** Says that nothing happened after the backup, so that no recovery is needed. */
  readonly move?: boolean | undefined;
  /** `total` is known once the file has been checked and writing has begun. */
  readonly onProgress?: (events: number, total?: number) => void;
}

export interface Restored {
  readonly events: number;
  readonly description: string;
  readonly recoveryDue: boolean;
}

/** Checks a backup to its end, and only then writes it to the store, which must be empty. */
export async function restoreBackup(
  settings: StorageSettings,
  source: string | Readable,
  { move, onProgress }: RestoreOptions = {},
): Promise<Restored> {
  const file = typeof source === 'string' ? await openFile(source) : await spool(source);
  try {
    let total = 0;
    let recoveryDue = !move;
    let claimKeySecret: string | undefined;
    const rows: BackupRow[] = [];
    const events = decodeBackup(readFromStart(file), {
      onHeader(header) {
        // A log that had lost history before it was backed up needs its recovery after a move too.
        recoveryDue ||= header.recoveryDue === true;
        claimKeySecret = header.claimKeySecret;
      },
      onRow: (row) => rows.push(row),
    });
    for await (const batch of inBatches(events)) {
      total += batch.length;
      onProgress?.(total);
    }

    const storage = await openStorage(settings);
    try {
      await storage.load(
        batchesOf(file, (count) => onProgress?.(count, total)),
        async (database) => {
          await writeCredentials(database, { claimKeySecret, rows });
          if (recoveryDue) await noteLoss(database, RESTORED);
        },
      );
      // Replicas that have run on the empty store kept a time of their own. The log's must replace it.
      await storage.database.query('delete from shiplock.uptime');
      return { events: total, description: storage.description, recoveryDue };
    } finally {
      await storage.close();
    }
  } finally {
    await file.close();
  }
}

const readFromStart = (file: FileHandle): Readable => file.createReadStream({ start: 0, autoClose: false });

async function* batchesOf(file: FileHandle, onTaken: (count: number) => void): Batches {
  let count = 0;
  for await (const batch of inBatches(decodeBackup(readFromStart(file)))) {
    yield batch;
    count += batch.length;
    onTaken(count);
  }
}

async function openFile(path: string): Promise<FileHandle> {
  const file = await open(path).catch((cause: NodeJS.ErrnoException) => {
    throw new Error(`Cannot read ${path} (${cause.code}).`, { cause });
  });
  const stats = await file.stat();
  if (stats.isFile()) return file;
  if (!stats.isDirectory()) return spool(file.createReadStream());
  await file.close();
  throw new Error(`${path} is a folder. Name the backup's file.`);
}

/** A pipe can be read only once, so it is copied to a file that has no name and ends with this process. */
async function spool(input: Readable): Promise<FileHandle> {
  const path = join(tmpdir(), `shiplock-restore-${randomUUID()}`);
  const file = await open(path, 'wx+', 0o600);
  try {
    await rm(path);
    await writeFile(file, input);
    return file;
  } catch (error) {
    await file.close();
    throw error;
  }
}
