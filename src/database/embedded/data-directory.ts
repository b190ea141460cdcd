import fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { tryLock } from 'fs-native-extensions';

/** The major version of PostgreSQL in the pinned PGlite. */
const POSTGRES_MAJOR = '19';

export class DataDirectoryInUseError extends Error {
  override readonly name = 'DataDirectoryInUseError';
}

/** The embedded database's place on disk, held by one process at a time. */
export class DataDirectory {
  /** PostgreSQL's own directory. It exists only once it is complete. */
  readonly cluster: string;
  private readonly lock: number;

  constructor(dataDir: string) {
    const root = resolve(dataDir, 'database');
    this.cluster = join(root, 'postgres');
    fs.mkdirSync(root, { recursive: true, mode: 0o700 });
    // The kernel holds this lock for as long as the file is open, so it ends with its process and no sooner.
    this.lock = fs.openSync(join(root, 'lock'), 'a', 0o600);
    if (!tryLock(this.lock)) {
      this.release();
      throw new DataDirectoryInUseError(
        `Another process is using the data directory ${resolve(dataDir)}. Stop it, or use another directory. ` +
          'Several replicas need PostgreSQL.',
      );
    }
  }

  /** Makes the cluster with `initialise` if there is none. It is built aside, so a crash leaves no half of one. */
  async prepare(initialise: (path: string) => Promise<void>): Promise<void> {
    if (fs.existsSync(this.cluster)) return this.requireOurVersion();
    const draft = `${this.cluster}.new`;
    fs.rmSync(draft, { recursive: true, force: true });
    fs.mkdirSync(draft, { mode: 0o700 });
    await initialise(draft);
    for (const entry of fs.readdirSync(draft, { recursive: true, encoding: 'utf8' }))
      sync(join(draft, entry));
    sync(draft);
    fs.renameSync(draft, this.cluster);
    const root = dirname(this.cluster);
    sync(root);
    sync(dirname(root));
  }

  release(): void {
    fs.closeSync(this.lock);
  }

  private requireOurVersion(): void {
    const versionFile = join(this.cluster, 'PG_VERSION');
    if (!fs.existsSync(versionFile)) {
      throw new Error(`${this.cluster} is damaged: it has no PG_VERSION file. Restore it from a backup.`);
    }
    const major = fs.readFileSync(versionFile, 'utf8').trim();
    if (major !== POSTGRES_MAJOR) {
      throw new Error(
        `${this.cluster} belongs to PostgreSQL ${major}, and this Shiplock embeds PostgreSQL ${POSTGRES_MAJOR}. ` +
          'Run "shiplock backup FILE" with the release that wrote it. ' +
          'Then run "shiplock restore --move FILE" with this one, on an empty data directory.',
      );
    }
  }
}

function sync(path: string): void {
  const descriptor = fs.openSync(path, 'r');
  try {
    syncDescriptor(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

export function syncDescriptor(descriptor: number): void {
  try {
    fs.fsyncSync(descriptor);
  } catch (error) {
    // Windows refuses to sync what was opened for reading, and a directory can be opened no other way.
    if (process.platform !== 'win32' || (error as NodeJS.ErrnoException).code !== 'EPERM') throw error;
  }
}
