import { PGlite, type Extension } from '@electric-sql/pglite';
import { syncDescriptor } from './data-directory.js';

/** The parts of Emscripten's Node file system that syncing needs. They are internal, so PGlite's version is pinned. */
interface NodeFileSystem {
  readonly stream_ops: { fsync?: (stream: { nfd: number }) => number };
  tryFSOperation(operation: () => void): void;
}

const SETTINGS = [
  'fsync=on',
  // The default, fdatasync, does nothing in WebAssembly.
  'wal_sync_method=fsync',
  'min_wal_size=32MB',
  'max_wal_size=96MB',
  // Gathering statistics blocks the process, so it takes a small sample.
  'default_statistics_target=20',
];

/** PGlite turns fsync off, and its file system has none to call. This gives it one before PostgreSQL starts. */
const realFsync: Extension = {
  name: 'fsync',
  setup: (_pglite, options: { preRun?: ((module: never) => void)[] }) => {
    const install = ({ NODEFS }: { NODEFS: NodeFileSystem }): void => {
      NODEFS.stream_ops.fsync = ({ nfd }) => {
        NODEFS.tryFSOperation(() => syncDescriptor(nfd));
        return 0;
      };
    };
    return Promise.resolve({ emscriptenOpts: { ...options, preRun: [...(options.preRun ?? []), install] } });
  },
};

/** Fills an empty directory with a new cluster. The caller syncs it. */
export function createCluster(path: string): Promise<void> {
  return keepingExitCode(async () => {
    const pglite = await PGlite.create({ dataDir: path });
    // Nothing could ever vacuum the templates, and their age would in the end stop all writes.
    for (const template of ['template0', 'template1']) {
      await pglite.exec(`alter database ${template} is_template false`);
      await pglite.exec(`drop database ${template}`);
    }
    await pglite.close();
  });
}

export async function startPglite(path: string): Promise<PGlite> {
  const startParams = [
    ...PGlite.defaultStartParams.filter((parameter) => parameter !== '-F'),
    ...SETTINGS.flatMap((setting) => ['-c', setting]),
  ];
  let reason: string | undefined;
  const onStderr = (line: string): boolean => {
    reason = /(?:FATAL|PANIC): +(.*)/.exec(line)?.[1] ?? reason;
    return false;
  };
  try {
    return await keepingExitCode(() =>
      PGlite.create({ dataDir: path, startParams, onStderr, extensions: { realFsync } }),
    );
  } catch (cause) {
    throw new Error(`The database in ${path} did not start: ${reason ?? (cause as Error).message}`, {
      cause,
    });
  }
}

/** Closes the files of a PostgreSQL that has crashed, without letting it write again. */
export function abandonPglite(pglite: PGlite): void {
  const { FS } = pglite.Module as unknown as {
    FS: { streams: (object | null)[]; close(stream: object): void };
  };
  for (const stream of FS.streams) if (stream) FS.close(stream);
}

/** Emscripten reports PostgreSQL's exits as this process's exit code. */
export async function keepingExitCode<Result>(work: () => Promise<Result>): Promise<Result> {
  const { exitCode } = process;
  try {
    return await work();
  } finally {
    process.exitCode = exitCode;
  }
}
