import type { Command } from 'commander';
import { Reason } from '../../contract/fields.js';
import { REPEAT_LOST_CHANGES } from '../../wording/recovery.js';
import { connect, type ConnectOptions, connectToEmbeddedServer, withConnection } from '../connect.js';
import { CliError } from '../exit.js';
import { withExamples } from '../options.js';
import { printResult } from '../output.js';

const HELP = `
Run it after you put back a copy of the store's files or disks, best before the server starts. New deploys pause, so
that any which the copy does not know can stop, and orchestrator work that has not started is cancelled.

It writes to the store that serve would use. It asks the server instead, as an admin, if you give --url, if an
embedded server is running, or if SHIPLOCK_URL is set and neither SHIPLOCK_DATABASE_URL nor SHIPLOCK_DATA_DIR is.
An embedded server is asked at SHIPLOCK_PORT, if that is set.`;

interface Options extends ConnectOptions {
  readonly reason: string;
}

export function define(command: Command): void {
  command
    .addHelpText('after', HELP)
    .option(
      '--reason <text>',
      'what refused callers are told',
      'An operator said that the store lost history.',
    );
  withExamples(command, 'shiplock recover --reason "the disk was restored from the snapshot of 02:00"');
  withConnection(command).action(async (options: Options) => {
    const { data: reason, error } = Reason.safeParse(options.reason);
    if (error) throw new CliError(`--reason ${error.issues[0]!.message}.`);

    const namesStore = Boolean(process.env.SHIPLOCK_DATABASE_URL || process.env.SHIPLOCK_DATA_DIR);
    const asksServer = command.getOptionValueSource('url') === 'cli' || (options.url && !namesStore);
    if (!asksServer) {
      const { requestRecovery } = await import('../../server/maintenance/recover.js');
      const store = await requestRecovery(process.env, reason);
      if (store) {
        const text = `A recovery is due in ${store}. Running replicas start it now, or else the next one to start.`;
        return printResult({ store }, options, `${text} ${REPEAT_LOST_CHANGES}`);
      }
    }
    const shiplock = asksServer ? connect(options) : connectToEmbeddedServer(options);
    const recovery = await shiplock.recover(reason);
    const text = `A recovery has started. New deploys pause for at least ${recovery.pauseSeconds} s.`;
    printResult({ recovery }, options, `${text} ${REPEAT_LOST_CHANGES}`);
  });
}
