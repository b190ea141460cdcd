import type { Command } from 'commander';
import type { Verification, VerificationProgress } from '../../client/index.js';
import { count } from '../../wording/index.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { EXIT } from '../exit.js';
import { print, printJson } from '../output.js';
import { bar, withProgress } from '../progress.js';

export function define(command: Command): void {
  command
    .description('Check the guarantees over the whole log, and the views against a fresh fold.')
    .addHelpText(
      'after',
      `
It opens the storage that serve would use with the same variables, and replicas can keep serving.
A running server does the work instead, for an admin, if it holds the embedded database or if
--url is given, or SHIPLOCK_URL without SHIPLOCK_DATABASE_URL. The exit code is 1 for a violation.`,
    );
  withConnection(command).action(async (options: ConnectOptions) => {
    const { SHIPLOCK_DATABASE_URL, SHIPLOCK_PORT } = process.env;
    const remote = command.getOptionValueSource('url') === 'cli' || (options.url && !SHIPLOCK_DATABASE_URL);
    const result = await withProgress(async (show) => {
      const onProgress = ({ step, done, total }: VerificationProgress): void =>
        show(
          `${bar(done, total)} ${step === 'log' ? `Checked ${count(done, 'event')}` : 'Comparing the views'}`,
        );
      if (remote) return connect(options).verify({ onProgress });
      // A server that has this data directory was started with these variables, so its port is among them.
      const url = SHIPLOCK_PORT?.trim() && `http://127.0.0.1:${SHIPLOCK_PORT.trim()}`;
      return (await verifyHere(onProgress)) ?? connect({ ...options, url }).verify({ onProgress });
    });
    if (options.json) printJson(result);
    else report(result);
    if (result.violations.length > 0) process.exitCode = EXIT.failed;
  });
}

/** Gives nothing if a server has the embedded database. */
async function verifyHere(
  onProgress: (progress: VerificationProgress) => void,
): Promise<Verification | undefined> {
  const { verify } = await import('../../server/maintenance/verify.js');
  // Stopping in good order drops the scratch views.
  const interrupted = new AbortController();
  const interrupt = (): void => interrupted.abort(new Error('Interrupted.'));
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  try {
    return await verify(process.env, { onProgress, signal: interrupted.signal });
  } catch (error) {
    if ((error as Error).name === 'DataDirectoryInUseError') return undefined;
    throw error;
  } finally {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
}

function reportSound({ events, eventsNotInViews }: Verification): void {
  const checked = `Checked ${count(events, 'event')}: the guarantees hold as far as the log shows`;
  if (!eventsNotInViews) return print(`${checked}, and the views match the log.`, 'green');
  print(`${checked}.`, 'green');
  print(
    eventsNotInViews === events
      ? 'The views are empty, so they were not checked.'
      : `The views lack the newest ${count(eventsNotInViews, 'event')}, and were checked only up to there.`,
    'yellow',
  );
  print('A running server or "shiplock rebuild" brings them up to date. Then verify again.');
}

function report(verification: Verification): void {
  const { violations, notChecked = [] } = verification;
  if (violations.length === 0) reportSound(verification);
  else reportViolations(verification);
  if (notChecked.length > 0)
    print("Not checked, since it needs a record of the clients' requests and answers:");
  for (const { guarantee, what } of notChecked) print(`  ${guarantee}: ${what}.`, 'dim');
}

function reportViolations({ events, violations }: Verification): void {
  for (const { guarantee, message, event } of violations) {
    print(`Broken: ${guarantee}. ${message}`, 'red');
    if (!event) print('  If the log is sound, "shiplock rebuild" mends the views.');
    else
      print(
        `  Event ${event.revision} of ${event.stream}: ${event.type} at ${event.at}, request ${event.requestId}`,
      );
  }
  print(`Checked ${count(events, 'event')}. Only the first violation of each guarantee is shown.`);
}
