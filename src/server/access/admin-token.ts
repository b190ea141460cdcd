import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Settings, StartError } from '../settings.js';

export function newApiToken(): string {
  return `slk_${randomBytes(32).toString('base64url')}`;
}

export abstract class AdminToken {
  abstract readonly secret: string;
  /** Where it is kept, unless it was given as a setting. */
  abstract readonly file?: string;
  /** Whether this start made it. */
  abstract readonly isNew: boolean;
}

export async function loadAdminToken({ adminToken, dataDir }: Settings): Promise<AdminToken> {
  if (adminToken) return { secret: adminToken, isNew: false };
  const file = join(dataDir, 'admin-token');
  try {
    await mkdir(dataDir, { recursive: true, mode: 0o700 });
    const isNew = await createUnlessPresent(file, `${newApiToken()}\n`);
    const secret = (await readFile(file, 'utf8')).trim();
    if (secret === '') throw new Error('it is empty');
    return { secret, file, isNew };
  } catch (error) {
    throw new StartError(
      `Cannot use ${file} (${(error as Error).message}). Mend or remove it, or set SHIPLOCK_DATA_DIR or SHIPLOCK_ADMIN_TOKEN.`,
    );
  }
}

/** Whether its file has been changed or removed since the start, which is how an operator replaces it. */
export async function isReplacedOnDisk({ secret, file }: AdminToken): Promise<boolean> {
  return file !== undefined && (await readFile(file, 'utf8').catch(() => '')).trim() !== secret;
}

/** The file appears whole or not at all, even to a replica that starts at the same moment. */
async function createUnlessPresent(file: string, content: string): Promise<boolean> {
  if (existsSync(file)) return false;
  const draft = `${file}.${randomBytes(6).toString('hex')}`;
  await writeFile(draft, content, { mode: 0o600, flush: true });
  try {
    await link(draft, file);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  } finally {
    await rm(draft);
  }
}
