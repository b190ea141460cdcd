import type { Command } from 'commander';
import { count } from '../../wording/index.js';
import { CliError, EXIT, signalExitCode } from '../exit.js';
import { withExamples } from '../options.js';
import { tell } from '../output.js';
import { withProgress } from '../progress.js';

const HELP = `
It reads the same variables as serve. Replicas can keep serving; an embedded server must be stopped first.`;

export function define(command: Command): void {
  command.addHelpText('after', HELP);
  withExamples(command, 'shiplock backup shiplock.jsonl', 'shiplock backup - | gzip > shiplock.jsonl.gz')
    .argument('<file>', 'the file to write, or - for standard output')
    .option('--force', 'replace the file if it exists')
    .action(async (file: string, { force }: { force?: boolean }) => {
      if (file === '-' && process.stdout.isTTY) {
        throw new CliError('A backup is not for a terminal: name a file, or redirect the output.');
      }
      const { backUp } = await import('../../server/maintenance/backup.js');
      // Stopping in good order removes the unfinished file.
      const stop = new AbortController();
      for (const name of ['SIGINT', 'SIGTERM'] as const) {
        process.once(name, () =>
          stop.abort(new CliError('The backup was interrupted.', signalExitCode(name))),
        );
      }
      // A pipe that closes early ends the program at once with this code, and half a backup is no success.
      process.exitCode = EXIT.failed;
      const { events, description } = await withProgress((show) =>
        backUp(process.env, file === '-' ? process.stdout : file, {
          force,
          signal: stop.signal,
          onProgress: (done) => show(`Backing up: ${count(done, 'event')}`),
        }),
      );
      process.exitCode = EXIT.ok;
      tell(`Backed up ${count(events, 'event')} from ${description}.`);
    });
}
