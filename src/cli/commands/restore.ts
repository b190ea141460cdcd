import type { Command } from 'commander';
import { count } from '../../wording/index.js';
import { REPEAT_LOST_CHANGES } from '../../wording/recovery.js';
import { CliError } from '../exit.js';
import { withExamples } from '../options.js';
import { tell } from '../output.js';
import { withProgress } from '../progress.js';

const HELP = `
It writes to the store that serve would use, which must be empty. Start the server afterwards.
Whatever happened after the backup is lost, so the server then starts a recovery: see docs/recovery.md.`;

const RECOVERY_IS_DUE =
  'The server will start a recovery: it pauses new deploys, so that any which the backup does not know can stop.';

export function define(command: Command): void {
  command.addHelpText('after', HELP);
  withExamples(command, 'shiplock restore shiplock.jsonl', 'gunzip < shiplock.jsonl.gz | shiplock restore -')
    .argument('<file>', 'a file from "shiplock backup", or - for standard input')
    .option(
      '--move',
      'every replica was stopped before the backup, so nothing is lost and no recovery starts',
    )
    .action(async (file: string, { move }: { move?: boolean }) => {
      if (file === '-' && process.stdin.isTTY) throw new CliError('Name a file, or pipe a backup in.');
      const { restore } = await import('../../server/maintenance/backup.js');
      const { events, description, recoveryDue } = await withProgress((show) =>
        restore(process.env, file === '-' ? process.stdin : file, {
          move,
          onProgress: (done, total) =>
            show(
              total
                ? `Restoring ${count(total, 'event')}: ${Math.floor((100 * done) / total)}%`
                : `Checking: ${count(done, 'event')}`,
            ),
        }),
      );
      tell(`Restored ${count(events, 'event')} into ${description}.`);
      if (move && recoveryDue)
        tell('The store had lost history before this backup, and has had no recovery yet.');
      if (!recoveryDue) return;
      tell(RECOVERY_IS_DUE);
      tell(REPEAT_LOST_CHANGES, 'yellow');
    });
}
