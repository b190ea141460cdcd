import type { Command } from 'commander';
import type { Digest, DigestQuery, Shiplock, VerificationProgress } from '../client/index.js';
import { count } from '../wording/index.js';
import { connect, type ConnectOptions, connectToEmbeddedServer } from './connect.js';
import { bar, withProgress } from './progress.js';

export const WHERE_IT_RUNS = `
It opens the storage that serve would use with the same variables, and replicas can keep serving.
A running server does the work instead, for an admin, if it holds the embedded database or if
--url is given, or SHIPLOCK_URL without SHIPLOCK_DATABASE_URL.`;

type OnProgress = (progress: VerificationProgress) => void;

interface Work<Result> {
  here(options: { onProgress: OnProgress; signal: AbortSignal }): Promise<Result>;
  onServer(shiplock: Shiplock, options: { onProgress: OnProgress }): Promise<Result>;
}

/** Runs work that reads the whole log, as `WHERE_IT_RUNS` says. */
export function overWholeLog<Result>(command: Command, work: Work<Result>): Promise<Result> {
  const options = command.opts<ConnectOptions>();
  const remote =
    command.getOptionValueSource('url') === 'cli' || (options.url && !process.env.SHIPLOCK_DATABASE_URL);
  return withProgress(async (show) => {
    const onProgress: OnProgress = ({ step, done, total }) =>
      show(`${bar(done, total)} ${step === 'log' ? `Read ${count(done, 'event')}` : 'Comparing the views'}`);
    if (remote) return work.onServer(connect(options), { onProgress });
    return (
      (await runHere(work, onProgress)) ?? work.onServer(connectToEmbeddedServer(options), { onProgress })
    );
  });
}

export function takeDigest(command: Command, query: DigestQuery = {}): Promise<Digest> {
  return overWholeLog(command, {
    here: async (options) =>
      (await import('../server/maintenance/digest.js')).digest(process.env, query, options),
    onServer: (shiplock, options) => shiplock.digest(query, options),
  });
}

/** Gives nothing if a server has the embedded database. */
async function runHere<Result>(work: Work<Result>, onProgress: OnProgress): Promise<Result | undefined> {
  // Stopping in good order drops any scratch views.
  const interrupted = new AbortController();
  const interrupt = (): void => interrupted.abort(new Error('Interrupted.'));
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  try {
    return await work.here({ onProgress, signal: interrupted.signal });
  } catch (error) {
    if ((error as Error).name === 'DataDirectoryInUseError') return undefined;
    throw error;
  } finally {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
}
