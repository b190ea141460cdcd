import fs from 'node:fs';
import { PGlite, type Extension } from '@electric-sql/pglite';

/** The parts of Emscripten's Node file system that syncing needs. They are internal, so PGlite's version is pinned. */
interface NodeFileSystem {
  readonly stream_ops: { fsync?: (stream: { nfd: number }) => number };
  tryFSOperation(operation: () => void): void;
}

const SETTINGS = [
  'fsync=on',
  // The default, fdatasync, does nothing in WebAssembly.
  'wal_sync_method=fsync',
];

/** PGlite turns fsync off, and its file system has none to call. This gives it one before PostgreSQL starts. */
const realFsync: Extension = {
  name: 'fsync',
  setup: (_pglite, options: { preRun?: ((module: never) => void)[] }) => {
    const install = ({ NODEFS }: { NODEFS: NodeFileSystem }): void => {
      NODEFS.stream_ops.fsync = ({ nfd }) => {
        NODEFS.tryFSOperation(() => fs.fsyncSync(nfd));
        return 0;
      };
    };
    return Promise.resolve({ emscriptenOpts: { ...options, preRun: [...(options.preRun ?? []), install] } });
  },
};

/** Fills an empty directory with a new cluster. The caller syncs it. */
export function createCluster(path: string): Promise<void> {
  return keepingExitCode(async () => (await PGlite.create({ dataDir: path })).close());
}

export function startPglite(path: string): Promise<PGlite> {
  const startParams = [
    ...PGlite.defaultStartParams.filter((parameter) => parameter !== '-F'),
    ...SETTINGS.flatMap((setting) => ['-c', setting]),
  ];
  return keepingExitCode(() => PGlite.create({ dataDir: path, startParams, extensions: { realFsync } }));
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
